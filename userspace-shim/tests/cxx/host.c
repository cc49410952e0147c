// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: host PLUGIN FUNCTION [deepbind]
 * A C program. Three times over, it loads a plugin, has a thread call it, and
 * unloads it before that thread exits. Then it forks.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

static pthread_barrier_t barrier;

static void *call_and_linger(void *function)
{
	EXPECT(!((int (*)(void))function)());
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(int argc, char **argv)
{
	int flags = RTLD_NOW, status;

#ifdef RTLD_DEEPBIND
	flags |= argc > 3 ? RTLD_DEEPBIND : 0;
#endif
	pthread_barrier_init(&barrier, NULL, 2);
	for (int i = 0; i < 3; i++) {
		void *plugin = dlopen(argv[1], flags);
		void *function = plugin ? dlsym(plugin, argv[2]) : NULL;
		pthread_t thread;

		if (!function)
			puts(dlerror());
		EXPECT(function != NULL);
		EXPECT(!pthread_create(&thread, NULL, call_and_linger,
				       function));
		pthread_barrier_wait(&barrier);
		EXPECT(!dlclose(plugin));
		pthread_barrier_wait(&barrier);
		pthread_join(thread, NULL);
	}
	if (!fork())
		_exit(0);
	EXPECT(wait(&status) > 0 && !status);
	return 0;
}
