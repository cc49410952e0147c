// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Usage: program CASE. Runs one case of test-descriptors.sh. */
#include <ashlar/ashlar.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Even a moment as stdout is too long, as another thread may print in it. */
int openat(int directory, const char *path, int flags, ...)
{
	int fd = syscall(SYS_openat, directory, path, flags, 0666);

	if (fd >= 0 && fd <= STDERR_FILENO)
		_exit(3);
	return fd;
}

static void expect_closed_stdio(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		assert(fcntl(fd, F_GETFD) < 0);
}

static void closed_stdio(void)
{
	struct ashlar_counters *c = ashlar_counters_open("file", 4);

	++*ashlar_counter(c, "a");
	expect_closed_stdio();
	closefrom(0);
	++*ashlar_counter(c, "b");
	expect_closed_stdio();
	assert(!ashlar_counters_close(c));
}

/* Opens a counter file, then closes its descriptor, which was 3. */
static struct ashlar_counters *robbed_handle(void)
{
	struct ashlar_counters *c;

	closefrom(3);
	c = ashlar_counters_open("file", 4);
	++*ashlar_counter(c, "a");
	assert(!close(3));
	return c;
}

static void daemonised(void)
{
	struct ashlar_counters *c = robbed_handle();

	assert(!chdir("/"));
	++*ashlar_counter(c, "b");
	assert(!ashlar_counters_close(c) && fcntl(3, F_GETFD) < 0);
}

static void reused(void)
{
	struct ashlar_counters *c = robbed_handle();
	struct flock lock = { .l_type = F_WRLCK };

	assert(open("own", O_RDWR | O_CREAT, 0600) == 3);
	assert(!fcntl(3, F_SETLK, &lock));
	++*ashlar_counter(c, "b");
	assert(!ashlar_counters_close(c));
	assert(!fcntl(3, F_OFD_GETLK, &lock) && lock.l_type == F_WRLCK &&
	       !lock.l_start);

	/* Not even a descriptor of the same file is ours to close. */
	c = robbed_handle();
	--*ashlar_counter(c, "a");
	assert(open("file", O_RDWR) == 3);
	assert(!ashlar_counters_close(c) && !close(3));
}

static void replaced(void)
{
	struct ashlar_counters *c = robbed_handle();

	assert(!rename("file", "moved") && creat("file", 0600) == 3);
	assert(!ashlar_counter(c, "b") && errno == ESTALE);
	assert(*ashlar_counter(c, "a") == 1);
	assert(!rename("moved", "file"));
	++*ashlar_counter(c, "b");
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "closed_stdio"))
		closed_stdio();
	else if (!strcmp(argv[1], "daemonised"))
		daemonised();
	else if (!strcmp(argv[1], "reused"))
		reused();
	else if (!strcmp(argv[1], "replaced"))
		replaced();
	else
		return 2;
	return 0;
}
