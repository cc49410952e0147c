// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Sending notes to "ashlar heap", which watches the process from outside. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <linux/align.h>

#include "../format/watch-note.h"
#include "../../shim/kernel/os/os.h"
#include "../../shim/kernel/os/syscall.h"
#include "announce.h"
#include "resident.h"

static bool has_sent_command, is_forked_child;

/* The link reads "pid:[INODE]". */
static uint64_t own_pid_namespace(void)
{
	char link[32] = "";

	if (readlink("/proc/self/ns/pid", link, sizeof(link) - 1) < 0)
		return 0;
	return strtoull(link + strlen("pid:["), NULL, 10);
}

static void send_note(int fd, const struct stats_name *name, int error,
		      bool exiting)
{
	struct resident_set memory = resident_ask_kernel();
	struct {
		struct watch_note note;
		char text[WATCH_NOTE_SIZE - sizeof(struct watch_note)];
	} whole = {};
	struct watch_note *note = &whole.note;
	struct timespec now = {};

	raw_syscall(SYS_clock_gettime, CLOCK_BOOTTIME, (long)&now, 0, 0, 0, 0);
	*note = (struct watch_note){
		.magic = WATCH_NOTE_MAGIC,
		.pid = getpid(),
		.parent = getppid(),
		.pid_namespace = own_pid_namespace(),
		.stack = getauxval(AT_RANDOM),
		.time = stats_time(&now),
		.cpu = exiting ? os_process_time() : 0,
		.peak_rss = memory.peak,
		.anonymous = memory.anonymous,
		.file = name->number,
		.error = error,
		.flags = (exiting ? WATCH_NOTE_EXITING : 0) |
			 (is_forked_child ? WATCH_NOTE_FORKED : 0),
	};
	if (!has_sent_command)
		note->text_size =
			stats_describe(whole.text, sizeof(whole.text));
	note->size = ALIGN(sizeof(*note) + note->text_size, 8);
	if (write(fd, &whole, note->size) > 0)
		has_sent_command = true;
}

bool announce_process(const struct stats_name *name, int error, bool exiting)
{
	int saved = errno, state, fd;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	/* As we are a reader too, the write cannot raise SIGPIPE. */
	fd = stats_open_in(name, WATCH_FIFO, O_RDWR | O_NONBLOCK);
	if (fd >= 0) {
		send_note(fd, name, error, exiting);
		close(fd);
	}
	pthread_setcancelstate(state, NULL);
	errno = saved;
	return fd >= 0;
}

void announce_forget(void)
{
	has_sent_command = false;
	is_forked_child = true;
}
