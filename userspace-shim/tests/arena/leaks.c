// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: leaks FLAGS keep|rewind|reuse|destroy
 * Points from an arena to 30 blocks of 100 bytes, in several of its chunks.
 * But for "keep" it then drops the pointers, for LeakSanitizer to notice.
 */
#include <pthread.h>
#include <stdlib.h>

#include "scenario.h"

static void *work(void *arguments)
{
	char **argv = arguments;
	unsigned int flags = atoi(argv[1]);
	struct ashlar_mark mark;

	create(flags);
	take(16);
	mark = ashlar_arena_mark(arena);
	for (int i = 0; i < 30; i++) {
		*(void *volatile *)take(sizeof(void *)) = malloc(100);
		take(i * 1000);
	}
	if (!strcmp(argv[2], "rewind"))
		ashlar_arena_rewind(arena, mark);
	if (!strcmp(argv[2], "destroy"))
		ashlar_arena_destroy(arena);
	if (!strcmp(argv[2], "reuse")) {
		create(flags);
		for (int i = 0; i < 30; i++)
			take(16 + i * 1000);
	}
	return NULL;
}

/* In a thread that ends, so that no stack or register keeps a pointer. */
int main(int argc, char **argv)
{
	pthread_t thread;

	expect(argc == 3);
	expect(!pthread_create(&thread, NULL, work, argv));
	return pthread_join(thread, NULL);
}
