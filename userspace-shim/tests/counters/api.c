// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Usage: api CASE. Runs one case of test-counters.sh in an empty directory. */
#include <ashlar/ashlar.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES 8
#define NAMES 500

static size_t page;

static char *filled_pages(void)
{
	char *p = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert(p != MAP_FAILED);
	return memset(p, 7, PAGES * page);
}

static bool is_resident(char *p)
{
	unsigned char state;

	assert(!mincore(p, page, &state));
	return state & 1;
}

static void wait_for_children(void)
{
	int status;

	while (wait(&status) > 0)
		assert(!status);
}

static void decommit_range(size_t from, size_t to)
{
	char *p = filled_pages();
	long given = ashlar_decommit(p + from, to - from);

	for (size_t at = 0; at < PAGES * page; at += page) {
		bool inside = at >= from && at + page <= to;

		assert(is_resident(p + at) == !inside);
		assert(p[at] == (inside ? 0 : 7));
		assert(!memcmp(p + at, p + at + 1, page - 1));
		given -= inside ? page : 0;
	}
	assert(!given);
	munmap(p, PAGES * page);
}

/* Every pair of ends that lie on, just before or just after a boundary. */
static void decommit(void)
{
	for (int from = 1; from < 3 * PAGES; from++)
		for (int to = from; to < 3 * PAGES; to++)
			decommit_range(from / 3 * page + from % 3 - 1,
				       to / 3 * page + to % 3 - 1);
}

static void decommit_edges(void)
{
	int fd = open("file", O_RDWR | O_CREAT, 0600);
	char *p = filled_pages();

	assert(!ashlar_decommit(NULL, 0));
	assert(ashlar_decommit(p, SIZE_MAX) == -EINVAL && p[0] == 7);
	assert(!ashlar_decommit((void *)-100L, 50));
	assert(write(fd, p, page) == (ssize_t)page);
	munmap(p, PAGES * page);
	assert(ashlar_decommit(p, page) < 0);

	p = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	p[0] = 1;
	assert(ashlar_decommit(p, page) == (long)page && p[0] == 7);
	p = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	p[0] = 2;
	assert(ashlar_decommit(p, page) == (long)page && p[0] == 2);
}

static void limits(void)
{
	struct ashlar_counters *c = ashlar_counters_open("file", 2);
	char name[ASHLAR_COUNTER_NAME_MAX + 2] = "";
	uint64_t *a;

	assert(!ashlar_counters_open("absent", 0) && errno == ENOENT);
	assert(!ashlar_counters_open("absent", ~0U) && errno == EINVAL);
	assert(!ashlar_counters_open(".", 1) && errno == EISDIR);
	assert(!ashlar_counters_open("/dev/null", 1) && errno == EMEDIUMTYPE);
	assert(access("absent", F_OK));

	assert(!ashlar_counter(c, "") && errno == EINVAL);
	memset(name, 'x', sizeof(name) - 1);
	assert(!ashlar_counter(c, name) && errno == ENAMETOOLONG);
	++*ashlar_counter(c, name + 1);
	a = ashlar_counter(c, "a");
	assert(!*a && ashlar_counter(c, "a") == a);
	assert(!ashlar_counter(c, "A") && errno == ENOSPC);
	assert(!ashlar_counters_close(c) && !ashlar_counters_close(NULL));

	c = ashlar_counters_open("file", 100);
	assert(!ashlar_counter(c, "b") && errno == ENOSPC);
	assert(*ashlar_counter(c, name + 1) == 1);
}

/* Uses each name once, through @handle or else through one of its own. */
static void *count_all(void *handle)
{
	struct ashlar_counters *c = handle ?:
					     ashlar_counters_open("file", NAMES);
	char name[16];

	assert(c);
	for (int i = 0; i < NAMES; i++) {
		uint64_t *counter;

		snprintf(name, sizeof(name), "n%d", (i + gettid()) % NAMES);
		counter = ashlar_counter(c, name);
		assert(counter);
		for (int n = 0; n < 100; n++)
			ashlar_counter_add(counter, 1);
	}
	assert(handle || !ashlar_counters_close(c));
	return NULL;
}

/* The file has no room to spare, so a name that was added twice would show. */
static void race(struct ashlar_counters *shared)
{
	pthread_t threads[4];
	char name[16];

	for (int i = 0; i < 4; i++) {
		assert(!pthread_create(&threads[i], NULL, count_all, shared));
		if (!fork())
			_exit(!!count_all(shared));
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	wait_for_children();

	shared = ashlar_counters_open("file", 0);
	for (int i = 0; i < NAMES; i++) {
		snprintf(name, sizeof(name), "n%d", i);
		assert(*ashlar_counter(shared, name) == 800);
	}
	assert(!ashlar_counters_close(shared) && !unlink("file"));
}

static void races(void)
{
	for (int round = 0; round < 10; round++) {
		race(NULL);
		race(ashlar_counters_open("file", NAMES));
	}
}

/* Names must not be added while another process holds the file's lock. */
static void locking(void)
{
	struct ashlar_counters *c = ashlar_counters_open("file", 2);
	struct flock lock = { .l_type = F_WRLCK, .l_len = 1 };
	uint64_t *first = ashlar_counter(c, "first");
	int fd = open("file", O_RDWR);

	assert(!fcntl(fd, F_SETLK, &lock));
	if (!fork())
		_exit(!ashlar_counter(c, "second") || *first != 1);
	usleep(50000);
	*first = 1;
	close(fd);
	wait_for_children();
}

static void no_holes(void)
{
	struct stat st;

	assert(!ashlar_counters_close(ashlar_counters_open("file", 10000)));
	assert(!stat("file", &st) && st.st_blocks * 512 >= st.st_size);
	assert(!truncate("file", 64) && !truncate("file", st.st_size));
	assert(ashlar_counters_open("file", 0));
	assert(!stat("file", &st) && st.st_blocks * 512 >= st.st_size);
}

static char byte_at(int fd, off_t offset)
{
	char byte;

	assert(pread(fd, &byte, 1, offset) == 1);
	return byte;
}

static void move_in_place(void)
{
	int fd = open("file", O_RDWR | O_CREAT, 0600);
	char *p = filled_pages();
	intptr_t bias = 1;

	assert(write(fd, "h", 1) == 1);
	if (!fork()) {
		assert(!ashlar_counters_move(p + page, 2 * page, fd, page,
					     &bias));
		assert(!bias && p[page] == 7);
		close(fd);
		p[page]++;
		p[3 * page - 1] = 9;
		raise(SIGKILL);
	}
	wait(NULL);
	assert(byte_at(fd, 0) == 'h' && byte_at(fd, page) == 8);
	assert(byte_at(fd, page + 1) == 7 && byte_at(fd, 3 * page - 1) == 9);
	assert(lseek(fd, 0, SEEK_END) == (off_t)(3 * page));
}

static void move_by_bias(void)
{
	int fd = open("file", O_RDWR | O_CREAT, 0600);
	char *p = filled_pages();
	intptr_t bias;

	assert(write(fd, "header..header..", 16) == 16);
	assert(!ashlar_counters_move(p + 8, 3 * page, fd, 16, &bias) && bias);
	assert(!is_resident(p + page) && !is_resident(p + 2 * page));
	assert(p[0] == 7 && p[page - 1] == 7 && p[3 * page] == 7);
	if (!fork()) {
		(p + 8 + bias)[page]++;
		raise(SIGKILL);
	}
	wait(NULL);
	assert((p + 8 + bias)[page] == 8 && byte_at(fd, 16 + page) == 8);
	assert(byte_at(fd, 0) == 'h' && byte_at(fd, 15 + 3 * page) == 7);
}

static void move_refused(void)
{
	int fd = open("file", O_RDWR | O_CREAT, 0600);
	char *p = filled_pages();
	intptr_t bias;

	assert(ashlar_counters_move(p + 8, page, fd, 0, NULL) == -EINVAL);
	assert(ashlar_counters_move(p, page, fd, 3, &bias) == -EINVAL);
	assert(ashlar_counters_move(p, page, fd, -8, &bias) == -EINVAL);
	assert(ashlar_counters_move(p, SIZE_MAX, fd, 0, &bias) == -EINVAL);
	assert(ashlar_counters_move(p, page, -1, 0, &bias) == -EBADF);
	assert(ashlar_counters_move(p, page, open("file", O_WRONLY), 0,
				    &bias) == -EBADF);
	assert(!ashlar_counters_move(p, 0, fd, 0, &bias) && !bias);
	assert(!lseek(fd, 0, SEEK_END));
	assert(p[0] == 7 && !memcmp(p, p + 1, PAGES * page - 1));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "decommit", decommit },
		{ "decommit_edges", decommit_edges },
		{ "limits", limits },
		{ "races", races },
		{ "locking", locking },
		{ "no_holes", no_holes },
		{ "move_in_place", move_in_place },
		{ "move_by_bias", move_by_bias },
		{ "move_refused", move_refused },
	};

	page = getpagesize();
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (argc == 2 && !strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
