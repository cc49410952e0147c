// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: reload PLUGIN
 *
 * Loads a plugin again and again, uses it on several threads that outlive it, and
 * unloads it. The process must not grow, and a block that the plugin has left to
 * its host must last. With PLUGIN defined this is the plugin, and with WITH_LIBC
 * too it uses libc's malloc.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef PLUGIN

#include <ashlar/ashlar.h>

#ifdef WITH_LIBC
#define ashlar_alloc(size, gfp) malloc((size) + 0 * (gfp))
#define ashlar_free free
#endif

void use_heap(void);
char *leave_block(void);

static void use_objects(void)
{
#ifndef WITH_LIBC
	for (unsigned int flags = 0; flags <= ASHLAR_ARENA_CONCURRENT;
	     flags += ASHLAR_ARENA_CONCURRENT) {
		struct ashlar_arena *arena =
			ashlar_arena_create("plugin", flags, ASHLAR_GFP);

		memset(ashlar_arena_alloc(arena, 100000, 0), 1, 100000);
		ashlar_arena_destroy(arena);
	}
#endif
}

void use_heap(void)
{
	for (size_t size = 16; size < 100000; size *= 4)
		ashlar_free(memset(ashlar_alloc(size, ASHLAR_GFP), 1, size));
	ashlar_free(ashlar_alloc(3 << 20, ASHLAR_GFP));
	use_objects();
}

char *leave_block(void)
{
	return memset(ashlar_alloc(100, ASHLAR_GFP), 'x', 100);
}

#else

#define NR_THREADS 8
#define WARM_ROUNDS 10
#define ROUNDS 50

static pthread_barrier_t barrier;
static void (*use_heap)(void);

static void *serve(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&barrier);
		use_heap();
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static void *load(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);

	if (!plugin)
		abort();
	use_heap = dlsym(plugin, "use_heap");
	return plugin;
}

/* Returns the pages that are mapped after so many rounds. */
static long reload(const char *path, int rounds)
{
	long pages = -1;
	FILE *file;

	while (rounds--) {
		void *plugin = load(path);

		pthread_barrier_wait(&barrier);
		use_heap();
		pthread_barrier_wait(&barrier);
		dlclose(plugin);
	}
	file = fopen("/proc/self/statm", "r");
	if (fscanf(file, "%ld", &pages) != 1)
		abort();
	fclose(file);
	return pages;
}

int main(int argc, char **argv)
{
	char *(*leave_block)(void), *block;
	pthread_t thread;
	void *plugin;
	long growth;

	pthread_barrier_init(&barrier, NULL, 1 + NR_THREADS);
	for (int i = 0; i < NR_THREADS; i++)
		if (pthread_create(&thread, NULL, serve, NULL))
			abort();
	growth = -reload(argv[1], WARM_ROUNDS);
	growth += reload(argv[1], ROUNDS);
	printf("%ld more pages are mapped after %d rounds\n", growth, ROUNDS);

	plugin = load(argv[1]);
	leave_block = dlsym(plugin, "leave_block");
	block = leave_block();
	dlclose(plugin);
	return growth >= ROUNDS || block[99] != 'x';
}

#endif
