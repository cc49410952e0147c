// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Stands in for a compiler: takes memory, does what its words say, and exits.
 *
 * Usage: job [WORD]...
 *   +N         takes N MiB more, and writes to them
 *   sleep=MS   sleeps
 *   touch=FILE creates FILE, with its process id in it
 *   await=FILE polls until FILE exists
 *   lock=FILE  takes a lock on FILE, and keeps it
 *   run=TEXT   runs a shell command
 *   copy       copies its input to its output
 *   noticed    waits until the process $WATCHER has had time to see it
 * Other words only tell jobs apart.
 *
 * If the file $LEDGER is set, the jobs keep their own count there, apart from the
 * watcher's: two 64-bit numbers, the MiB that they have and the most that they had.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB (1 << 20)

static struct ledger {
	int64_t total, peak;
} own, *ledger = &own;

static void open_ledger(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT, 0666);

	if (fd < 0 || ftruncate(fd, sizeof(*ledger)))
		err(1, "%s", path);
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED,
		      fd, 0);
	if (ledger == MAP_FAILED)
		err(1, "%s", path);
}

static int take(int mebibytes)
{
	char *block = mmap(NULL, (size_t)mebibytes * MIB,
			   PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	if (block == MAP_FAILED)
		err(1, "mmap");
	for (int i = 0; i < mebibytes; i++) {
		int64_t total, peak = 0;

		for (int at = 0; at < MIB; at += 4096)
			block[(size_t)i * MIB + at] = 1;
		total = __sync_add_and_fetch(&ledger->total, 1);
		while (peak < total)
			peak = __sync_val_compare_and_swap(&ledger->peak, peak,
							   total);
	}
	return mebibytes;
}

static long sleeps_of_watcher(void)
{
	char line[256];
	long count = -1;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%s/status", getenv("WATCHER"));
	file = fopen(line, "r");
	while (file && fgets(line, sizeof(line), file))
		if (!strncmp(line, "voluntary_ctxt_switches:", 24))
			count = atol(line + 24);
	if (file)
		fclose(file);
	return count;
}

/* The watcher sleeps once between rounds, however loaded the machine is. */
static void wait_until_noticed(void)
{
	for (int i = 0; i < 4; i++) {
		long before = sleeps_of_watcher();

		do
			usleep(20000);
		while (before >= 0 && sleeps_of_watcher() == before);
	}
}

static void copy(void)
{
	char buffer[4096];
	ssize_t size;

	while ((size = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0)
		if (write(STDOUT_FILENO, buffer, size) != size)
			err(1, "write");
}

static int create(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0666);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static void obey(const char *word)
{
	const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";

	if (!strncmp(word, "sleep=", 6))
		usleep(1000 * atoi(value));
	else if (!strncmp(word, "touch=", 6))
		dprintf(create(value), "%d\n", getpid());
	else if (!strncmp(word, "lock=", 5))
		flock(create(value), LOCK_EX);
	else if (!strncmp(word, "run=", 4) && system(value))
		errx(1, "%s failed", value);
	else if (!strcmp(word, "copy"))
		copy();
	else if (!strcmp(word, "noticed"))
		wait_until_noticed();
	while (!strncmp(word, "await=", 6) && access(value, F_OK))
		usleep(20000);
}

int main(int argc, char **argv)
{
	int taken = 0;

	if (getenv("LEDGER"))
		open_ledger(getenv("LEDGER"));
	for (int i = 1; i < argc; i++) {
		if (*argv[i] == '+')
			taken += take(atoi(argv[i]));
		else
			obey(argv[i]);
	}
	__sync_sub_and_fetch(&ledger->total, taken);
	return 0;
}
