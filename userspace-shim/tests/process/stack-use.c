// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Prints the most bytes of stack that any call of the malloc family takes, from a
 * process's first call on, and from a thread's. Compile it with -fno-plt, so that
 * its own calls need no lazy binding.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define PAINTED 32768
#define PAINT 0xa5
#define MIB (1UL << 20)

/* Both of these have the array where the calls between them have their frames. */
static __attribute__((noinline)) size_t paint_or_measure(int paint)
{
	volatile unsigned char below[PAINTED];
	size_t untouched = 0;

	__asm__ volatile("" : : "r"(below) : "memory");
	for (size_t i = 0; paint && i < PAINTED; i++)
		below[i] = PAINT;
	while (untouched < PAINTED && below[untouched] == PAINT)
		untouched++;
	return PAINTED - untouched;
}

static void *build_chain(size_t size, size_t total)
{
	void *head = NULL, **block;

	for (; total >= size && (block = malloc(size)); total -= size) {
		*block = head;
		head = block;
	}
	return head;
}

static void free_chain(void **block)
{
	for (void **next; block; block = next) {
		next = *block;
		free(block);
	}
}

static __attribute__((noinline)) void make_calls(void)
{
	void *block = NULL;

	for (size_t size = 40; size < 40 * MIB; size *= 5) {
		free_chain(build_chain(size, size < 1000 ? 4 * MIB : 48 * MIB));
		free(calloc(1, size));
		free(memalign(4096, size));
		block = realloc(block, 3 * size) ?: block;
	}
	free(block);
	free(malloc(1UL << 60));
}

static void *measure(void *unused)
{
	paint_or_measure(1);
	make_calls();
	return (void *)paint_or_measure(0);
}

int main(void)
{
	void *in_main = measure(NULL), *in_thread;
	pthread_t thread;

	if (pthread_create(&thread, NULL, measure, NULL) ||
	    pthread_join(thread, &in_thread))
		return 1;
	printf("%zu\n", (size_t)(in_main > in_thread ? in_main : in_thread));
	return 0;
}
