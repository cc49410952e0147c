// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Threads fill a plugin's thread-local buffer, and are joined. There are more of
 * them than glibc keeps stacks for, so its loader frees the buffers.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#ifdef PLUGIN

static __thread char buffer[4 << 20];

void *fill_buffer(void *unused);

void *fill_buffer(void *unused)
{
	return memset(buffer, 1, sizeof(buffer));
}

#else

#define NR_THREADS 12

int main(int argc, char **argv)
{
	void *plugin = dlopen(argv[1], RTLD_NOW);
	pthread_t threads[NR_THREADS];

	for (int i = 0; i < NR_THREADS; i++)
		if (!plugin ||
		    pthread_create(&threads[i], NULL,
				   dlsym(plugin, "fill_buffer"), NULL))
			return 1;
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

#endif
