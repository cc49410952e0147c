// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reading /proc, whose files proc(5) describes. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/text.h"
#include "proc.h"

/* The fields of /proc/PID/stat, counted from 1. */
enum {
	FIELD_PARENT = 4,
	FIELD_FLAGS = 9,
	FIELD_THREADS = 20,
	FIELD_STARTED = 22,
	FIELD_SIZE,
	FIELD_CODE = 26,
	FIELD_STACK = 28,
	FIELD_EXIT_SIGNAL = 38,
	FIELD_ARGUMENTS = 48,
	FIELD_EXIT_STATUS = 52,
};

/* The flag that ps(1) shows as "forked but didn't exec". */
#define FLAG_FORKED 0x40

/* In bytes. The vDSO counts as a file, and any program has more code than this. */
#define FEW_FILE_PAGES (32 << 10)

char *proc_text(int fd)
{
	static char text[64 << 10];
	/* The newline lets a key match the first line too. */
	ssize_t size = pread(fd, text + 1, sizeof(text) - 2, 0);

	if (size <= 0)
		return NULL;
	text[0] = '\n';
	text[size + 1] = '\0';
	return text + 1;
}

static char *read_and_close(int fd)
{
	char *text;

	if (fd < 0)
		return NULL;
	text = proc_text(fd);
	close(fd);
	return text;
}

char *proc_text_of(const char *path)
{
	return read_and_close(open(path, O_RDONLY | O_CLOEXEC));
}

static const char *find_value(const char *text, const char *key)
{
	for (const char *at = text; (at = strstr(at, key)); at++)
		if (at[-1] == '\n')
			return at + strlen(key);
	return NULL;
}

uint64_t proc_number(const char *text, const char *key)
{
	return strtoull(find_value(text, key) ?: "", NULL, 10);
}

static uint64_t kibibytes(const char *text, const char *key)
{
	return proc_number(text, key) << 10;
}

struct proc_path {
	char text[64];
};

static struct proc_path path_of(pid_t pid, const char *name)
{
	struct proc_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, name);
	return path;
}

int proc_open(pid_t pid, const char *name)
{
	return open(path_of(pid, name).text, O_RDONLY | O_CLOEXEC);
}

bool proc_stat(pid_t pid, struct proc_stat *stat)
{
	char *text = read_and_close(proc_open(pid, "stat"));
	/* The name is in brackets, and may hold any character. */
	char *at = text ? strrchr(text, ')') : NULL;
	uint64_t fields[FIELD_EXIT_STATUS + 1] = {};

	if (!at || strlen(at) < 3)
		return false;
	*at = '\0';
	snprintf(stat->name, sizeof(stat->name), "%s", strchr(text, '(') + 1);
	stat->state = at[2];
	at += 3;
	for (int n = FIELD_PARENT; n <= FIELD_EXIT_STATUS; n++)
		fields[n] = strtoull(at, &at, 10);
	stat->parent = fields[FIELD_PARENT];
	stat->forked = fields[FIELD_FLAGS] & FLAG_FORKED;
	stat->is_thread = (int)fields[FIELD_EXIT_SIGNAL] == -1;
	stat->started =
		fields[FIELD_STARTED] * (1000000000 / sysconf(_SC_CLK_TCK));
	stat->is_zombie = stat->state == 'Z' && fields[FIELD_THREADS] <= 1;
	stat->is_loading = fields[FIELD_SIZE] && !fields[FIELD_CODE];
	stat->stack = stat->is_loading ? 0 : fields[FIELD_STACK];
	stat->arguments = fields[FIELD_ARGUMENTS];
	stat->exit_status = fields[FIELD_EXIT_STATUS];
	return true;
}

static void parse_memory(const char *text, struct proc_status *status)
{
	const char *size = find_value(text, "VmSize:");

	status->has_memory = size;
	text = size ?: "";
	status->size = strtoull(text, NULL, 10) << 10;
	status->peak_rss = kibibytes(text, "VmHWM:");
	status->rss = kibibytes(text, "VmRSS:");
	status->code = kibibytes(text, "VmExe:");
	status->files = kibibytes(text, "RssFile:");
	status->anonymous =
		kibibytes(text, "RssAnon:") + kibibytes(text, "VmSwap:");
	status->shared = kibibytes(text, "RssShmem:");
	/* With no pages of files, its code is on a tmpfs, and is not the build's doing. */
	if (status->files < FEW_FILE_PAGES)
		status->shared -= MIN(status->shared,
				      status->code + kibibytes(text, "VmLib:"));
}

/* Once the first thread has exited, only the others show the memory and the command. */
static pid_t other_thread(pid_t pid)
{
	DIR *threads = opendir(path_of(pid, "task").text);
	struct dirent *entry;
	pid_t other = 0;

	while (threads && !other && (entry = readdir(threads)))
		other = atoi(entry->d_name) == pid ? 0 : atoi(entry->d_name);
	if (threads)
		closedir(threads);
	return other;
}

/* The line lists the process's id in each namespace, from ours inwards. */
static pid_t parse_inner_pid(const char *text)
{
	const char *at = find_value(text, "NSpid:\t") ?: "";
	pid_t inner = 0;

	while (*(at += strcspn(at, "\t\n")) == '\t')
		inner = atoi(++at);
	return inner;
}

bool proc_status(pid_t pid, int fd, struct proc_status *status)
{
	const char *text = fd < 0 ? read_and_close(proc_open(pid, "status")) :
				    proc_text(fd);
	const char *name = text ? find_value(text, "Name:\t") : NULL;

	if (!name)
		return false;
	snprintf(status->name, sizeof(status->name), "%.*s",
		 (int)strcspn(name, "\n"), name);
	status->state = *(find_value(text, "State:\t") ?: "?");
	status->threads = proc_number(text, "Threads:");
	status->pending = strtoull(find_value(text, "ShdPnd:") ?: "", NULL, 16);
	status->user = proc_number(text, "Uid:");
	status->inner_pid = parse_inner_pid(text);
	parse_memory(text, status);
	if (status->has_memory || status->threads <= 1)
		return true;
	text = read_and_close(proc_open(other_thread(pid), "status"));
	if (text)
		parse_memory(text, status);
	return true;
}

bool proc_proportional(pid_t pid, uint64_t *bytes)
{
	const char *text = read_and_close(proc_open(pid, "smaps_rollup"));

	/* Linux divides the figure by kind since 5.3. */
	if (!text || !find_value(text, "Pss_Anon:"))
		return false;
	*bytes = kibibytes(text, "Pss_Anon:") + kibibytes(text, "Pss_Shmem:") +
		 kibibytes(text, "SwapPss:");
	return true;
}

static char *read_command(pid_t pid, size_t *size)
{
	size_t room = 2 * PATH_MAX, start;
	char *text = resize_array(NULL, room, 1);
	ssize_t got = readlink(path_of(pid, "cwd").text, text, PATH_MAX);
	int fd = proc_open(pid, "cmdline");

	start = got > 0 ? got + 1 : 1;
	text[start - 1] = '\0';
	*size = start;
	while (fd >= 0 &&
	       (got = read(fd, text + *size, room - 1 - *size)) > 0) {
		*size += got;
		if (*size < room - 1)
			break;
		room *= 2;
		text = resize_array(text, room, 1);
	}
	if (fd >= 0)
		close(fd);
	if (*size == start) {
		free(text);
		return NULL;
	}
	/* A process that has rewritten its title may leave no NUL. */
	if (text[*size - 1])
		text[(*size)++] = '\0';
	return resize_array(text, *size, 1);
}

char *proc_command(pid_t pid, size_t *size)
{
	return read_command(pid, size) ?: read_command(other_thread(pid), size);
}

uint64_t proc_namespace(pid_t pid)
{
	struct stat st;

	return stat(path_of(pid, "ns/pid").text, &st) ? 0 : st.st_ino;
}
