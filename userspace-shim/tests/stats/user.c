// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Uses memory as its arguments say, in order, up to a "--". */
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
#include <sys/wait.h>
#include <unistd.h>

static void **blocks;
static int touching;

static void take(size_t count, size_t size)
{
	while (count--) {
		void **block;

		errno = EDOM;
		block = malloc(size);
		assert(block && errno == EDOM);
		if (touching)
			memset(block, 1, size);
		*block = blocks;
		blocks = block;
	}
}

static void give_back(void)
{
	while (blocks) {
		void **next = *blocks;

		free(blocks);
		blocks = next;
	}
}

static void *churn(void *rounds)
{
	for (long i = 0; i < (long)rounds; i++) {
		void *volatile block = malloc((i % 7 + 1) << 16);

		free(block);
	}
	return NULL;
}

static void in_threads(long rounds)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, churn, (void *)rounds);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void fill_cache(const char *name, size_t size, size_t count)
{
	struct ashlar_cache *cache = ashlar_cache_create(name, size, 0, NULL);

	while (count--)
		assert(ashlar_cache_alloc(cache, ASHLAR_GFP));
}

static void fill_arena(const char *name, size_t count)
{
	struct ashlar_arena *arena = ashlar_arena_create(name, 0, ASHLAR_GFP);

	while (count--)
		assert(ashlar_arena_alloc(arena, 1024, 0));
}

static void many_arenas(int count)
{
	char name[16];

	while (count--) {
		snprintf(name, sizeof(name), "a%d", count);
		fill_arena(name, 1);
	}
}

/* Without stdio's buffer, so that printing moves no figure. */
static void report(void)
{
	struct ashlar_stats s;
	char line[160];
	int len;

	ashlar_read_stats(&s);
	len = snprintf(line, sizeof(line), "%zu %zu %zu %zu %zu %zu\n", s.peak,
		       s.held, s.used, s.resident, s.mapped, s.huge);
	assert(write(STDOUT_FILENO, line, len) == len);
}

/* The truth, from the kernel. */
static void report_rss(void)
{
	char text[4096] = "";
	int fd = open("/proc/self/status", O_RDONLY);

	assert(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	dprintf(STDOUT_FILENO, "%ld %ld %ld\n",
		atol(strstr(text, "VmHWM:") + 6) * 1024,
		atol(strstr(text, "VmRSS:") + 6) * 1024,
		atol(strstr(text, "Threads:") + 8));
}

static void map(size_t size)
{
	memset(mmap(NULL, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	       1, size);
}

/* Returns if @how is an exec that has failed. */
static void end(const char *how, char *program)
{
	char *const argv[] = { program, "-c", "test $X = y", NULL };

	setenv("X", "y", 1);
	unsetenv("ASHLAR_STATS");
	if (!strcmp(how, "_exit"))
		_exit(0);
	if (!strcmp(how, "quick_exit"))
		quick_exit(0);
	if (!strcmp(how, "execv"))
		execv(program, argv);
	assert(errno == ENOENT);
}

static void *outlive(void *first)
{
	pthread_join((pthread_t)first, NULL);
	printf("flushed\n");
	return NULL;
}

static void leave_to_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, outlive, (void *)pthread_self());
	pthread_exit(NULL);
}

/* Returns how many arguments the verb took. */
static int obey(char **word)
{
	if (!strcmp(*word, "take")) {
		take(atol(word[1]), atol(word[2]));
		return 2;
	} else if (!strcmp(*word, "cache")) {
		fill_cache(word[1], 48, atol(word[2]));
		return 2;
	} else if (!strcmp(*word, "wide-cache")) {
		fill_cache(word[1], 96, atol(word[2]));
		return 2;
	} else if (!strcmp(*word, "arena")) {
		fill_arena(word[1], atol(word[2]));
		return 2;
	} else if (!strcmp(*word, "end")) {
		end(word[1], word[2]);
		return 2;
	} else if (!strcmp(*word, "map")) {
		map(atol(word[1]));
		return 1;
	} else if (!strcmp(*word, "arenas")) {
		many_arenas(atoi(word[1]));
		return 1;
	} else if (!strcmp(*word, "threads")) {
		in_threads(atol(word[1]));
		return 1;
	} else if (!strcmp(*word, "churn")) {
		churn((void *)atol(word[1]));
		return 1;
	}
	if (!strcmp(*word, "free")) {
		give_back();
	} else if (!strcmp(*word, "report")) {
		report();
	} else if (!strcmp(*word, "touch")) {
		touching = 1;
	} else if (!strcmp(*word, "rss")) {
		report_rss();
	} else if (!strcmp(*word, "pthread_exit")) {
		leave_to_thread();
	} else if (!strcmp(*word, "vfork")) {
		if (!vfork())
			_exit(0);
	} else if (!strcmp(*word, "pause")) {
		sleep(60);
	} else if (!strcmp(*word, "kill")) {
		raise(SIGKILL);
	} else if (!strcmp(*word, "chdir")) {
		assert(!chdir("/"));
	} else if (!strcmp(*word, "fork")) {
		/* The child does the rest. */
		if (fork())
			exit(wait(NULL) < 0);
	} else {
		assert(!strcmp(*word, "exec"));
		execv("/proc/self/exe", word);
	}
	return 0;
}

int main(int argc, char **argv)
{
	while (*++argv && strcmp(*argv, "--"))
		argv += obey(argv);
	return 0;
}
