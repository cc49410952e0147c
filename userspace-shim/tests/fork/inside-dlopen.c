// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A plugin whose constructor, and so the loader's lock, waits for a thread that
 * starts programs in every way and uses the allocator. None of that may need
 * the lock. Without PLUGIN, this is the program that loads it.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef PLUGIN

#define PROGRAM "/bin/true"

enum ending {
	EXECV,
	EXECVE,
	EXECVP,
	EXECVPE,
	EXECL,
	EXECLE,
	EXECLP,
	FEXECVE,
	EXIT,
	NR_ENDINGS
};

static _Noreturn void end_child(enum ending ending)
{
	static char name[] = PROGRAM;
	char *const argv[] = { name, NULL };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (ending == EXECV)
		execv(PROGRAM, argv);
	else if (ending == EXECVE)
		execve(PROGRAM, argv, environ);
	else if (ending == EXECVP)
		execvp(PROGRAM, argv);
	else if (ending == EXECVPE)
		execvpe(PROGRAM, argv, environ);
	else if (ending == EXECL)
		execl(PROGRAM, PROGRAM, NULL);
	else if (ending == EXECLE)
		execle(PROGRAM, PROGRAM, NULL, environ);
	else if (ending == EXECLP)
		execlp(PROGRAM, PROGRAM, NULL);
	else if (ending == FEXECVE)
		fexecve(open(PROGRAM, O_RDONLY), argv, environ);
	_exit(ending != EXIT);
}

static void expect_success(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child || status)
		abort();
}

static void start_children(enum ending ending)
{
	pid_t child = vfork();

	if (!child)
		end_child(ending);
	expect_success(child);
	child = _Fork();
	if (!child)
		end_child(ending);
	expect_success(child);
	child = fork();
	if (!child)
		end_child(ending);
	expect_success(child);
}

static void *work(void *unused)
{
	pthread_atfork(NULL, NULL, NULL);
	for (size_t size = 16; size <= 64 << 20; size *= 4)
		free(malloc(size));
	for (int ending = 0; ending < NR_ENDINGS; ending++)
		start_children(ending);
	return NULL;
}

static __attribute__((constructor)) void wait_for_worker(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, work, NULL))
		abort();
	pthread_join(thread, NULL);
}

#else

int main(int argc, char **argv)
{
	return !dlopen(argv[1], RTLD_NOW);
}

#endif
