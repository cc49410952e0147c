// SPDX-License-Identifier: GPL-2.0 OR MIT
/* fork() beside seteuid(), which stops every thread with a signal of libc's. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define FORKS 1000

static void *keep_changing_user(void *unused)
{
	while (!seteuid(geteuid()))
		usleep(1);
	abort();
}

int main(void)
{
	pthread_t thread;

	free(malloc(1));
	if (pthread_create(&thread, NULL, keep_changing_user, NULL))
		return 1;
	for (int i = 0; i < FORKS; i++) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		if (child < 0 || waitpid(child, NULL, 0) != child)
			return 1;
	}
	_exit(0);
}
