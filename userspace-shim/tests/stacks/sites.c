// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Runs the scenarios that its arguments name. Blocks of a MiB are always sampled,
 * so their figures are exact. Build it without sibling calls.
 */
#include <ashlar/ashlar.h>
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB (1 << 20)
#define FRAME static __attribute__((__noipa__))

FRAME void *take(size_t size)
{
	void *block;

	errno = EDOM;
	block = malloc(size);
	assert(block && errno == EDOM);
	return block;
}

#define CALLER(name, call)     \
	FRAME void *name(void) \
	{                      \
		return call;   \
	}

CALLER(early, take(30 * MIB))
CALLER(kept, take(2 * MIB))
CALLER(brief, take(4 * MIB))
CALLER(late, take(8 * MIB))

FRAME void phases(void)
{
	void *block = early();

	kept();
	free(block);
	for (int i = 0; i < 25; i++)
		free(brief());
	late();
}

CALLER(by_calloc, calloc(2, MIB))
CALLER(by_realloc, realloc(NULL, 3 * MIB))
CALLER(by_aligned_alloc, aligned_alloc(4096, 4 * MIB))

FRAME void family(void)
{
	take(MIB);
	by_calloc();
	by_realloc();
	by_aligned_alloc();
}

FRAME void by_cache(void)
{
	struct ashlar_cache *cache = ashlar_cache_create("node", 64, 0, NULL);

	for (int i = 0; i < 20 * MIB / 64; i++)
		ashlar_cache_alloc(cache, ASHLAR_GFP);
}

FRAME void by_arena(void)
{
	struct ashlar_arena *arena = ashlar_arena_create("ast", 0, ASHLAR_GFP);

	for (int i = 0; i < 40 * MIB / 64; i++)
		ashlar_arena_alloc(arena, 64, 0);
}

/* Their frames have one size, so that inner ones come back to the same places. */
CALLER(inner, take(MIB))
CALLER(middle, inner())
CALLER(left, middle())
CALLER(right, middle())

FRAME void twins(void)
{
	for (int i = 0; i < 30; i++)
		i % 3 ? left() : right();
}

FRAME void recurse(int depth)
{
	depth ? recurse(depth - 1) : (void)take(MIB);
}

FRAME void deep(void)
{
	recurse(10000);
	recurse(10000);
	recurse(100);
}

/* Each @path is a stack of its own. */
FRAME void branch(unsigned int path, int depth)
{
	if (!depth)
		free(take(MIB));
	else if (path & 1)
		branch(path >> 1, depth - 1);
	else
		branch(path >> 1, depth - 1), errno = 0;
}

FRAME void many(void)
{
	for (unsigned int path = 0; path < 4000; path++)
		branch(path, 100);
}

FRAME void handler(int signal)
{
	take(MIB);
}

FRAME void interrupted(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	raise(SIGUSR1);
}

FRAME void *worker(void *unused)
{
	for (int i = 0; i < 500; i++)
		free(brief());
	return kept();
}

FRAME void threads(void)
{
	pthread_attr_t least;
	pthread_t ids[4];
	void *block;

	pthread_attr_init(&least);
	pthread_attr_setstacksize(&least, PTHREAD_STACK_MIN);
	for (int i = 0; i < 4; i++)
		pthread_create(&ids[i], &least, worker, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(ids[i], &block);
	free(block);
}

FRAME void *forever(void *unused)
{
	for (unsigned int path = 0;; path++)
		branch(path % 256, 8);
	return NULL;
}

FRAME void busy(void)
{
	pthread_t id;

	for (int i = 0; i < 2; i++)
		pthread_create(&id, NULL, forever, NULL);
	usleep(2000);
}

FRAME void child(void)
{
	void *freed = early();
	int status;

	if (!fork()) {
		free(freed);
		late();
		exit(0);
	}
	wait(&status);
	assert(!status);
}

FRAME void children(void)
{
	for (int i = 0; i < 40; i++)
		child();
}

/* The second takes the place of the first. */
FRAME void plugin(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*entry)(void) = dlsym(library, "entry");

	assert(!chdir(".."));
	entry();
	dlclose(library);
}

FRAME void plugins(void)
{
	plugin("./one.so");
	plugin("./two.so");
}

static int to_the_last;

FRAME void last(void)
{
	to_the_last = 1;
}

/* By now, a static program has given up its unwind tables. */
static __attribute__((__destructor__(101))) void at_last(void)
{
	if (to_the_last)
		late();
}

FRAME void stay(void)
{
	assert(write(STDOUT_FILENO, "\n", 1) == 1);
	sleep(60);
}

FRAME void die(void)
{
	raise(SIGKILL);
}

#define SCENARIO(name) { #name, name }

static const struct {
	const char *name;
	void (*run)(void);
} scenarios[] = {
	SCENARIO(phases),   SCENARIO(family),	SCENARIO(twins),
	SCENARIO(deep),	    SCENARIO(many),	SCENARIO(interrupted),
	SCENARIO(threads),  SCENARIO(busy),	SCENARIO(child),
	SCENARIO(children), SCENARIO(stay),	SCENARIO(die),
	SCENARIO(by_cache), SCENARIO(by_arena), SCENARIO(plugins),
	SCENARIO(last),
};

int main(int argc, char **argv)
{
	while (*++argv) {
		size_t i = 0;

		while (strcmp(*argv, scenarios[i].name))
			assert(++i < sizeof(scenarios) / sizeof(*scenarios));
		scenarios[i].run();
	}
	return 0;
}
