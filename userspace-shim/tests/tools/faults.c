// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Prints how it was started, then makes the mistake that argv[1] names. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

static volatile char *volatile block;
static volatile int shared, written;

/* Relaxed atomics order the two writes in time, but not for the sanitizer. */
static void *write_shared(void *unused)
{
	shared = 1;
	__atomic_store_n(&written, 1, __ATOMIC_RELAXED);
	return NULL;
}

static void race(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, write_shared, NULL);
	while (!__atomic_load_n(&written, __ATOMIC_RELAXED))
		sched_yield();
	shared = 2;
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const char *mistake = argv[1];
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	printf("%s %d LD_PRELOAD=%s\n", name, getchar(),
	       getenv("LD_PRELOAD") ?: "none");
	for (int i = 0; i < argc; i++)
		printf("[%s]\n", argv[i]);
	fflush(stdout);

	block = malloc(24);
	if (!strcmp(mistake, "overflow"))
		block[24] = 1;
	if (!strcmp(mistake, "uninitialised") && block[3])
		shared = 1;
	if (!strcmp(mistake, "race"))
		race();
	/* Many, since a register may still point to one. */
	for (int i = 0; !strcmp(mistake, "leak") && i < 100; i++)
		block = malloc(24);
	if (!strcmp(mistake, "dlopen") && !dlopen(argv[2], RTLD_NOW))
		return 1;
	free((void *)block);
	return 0;
}
