// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * _exit() and exec run no destructor, and leave nothing that tells them from
 * SIGKILL. So they pass through here, for the statistics file. libc's own forms
 * of exec call each other directly, and each needs a stand-in. All are weak, and
 * yield to a program's own.
 */
#include <ashlar/types.h>
#include <fcntl.h>
#include <linux/compiler.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../stats/loader.h"
#include "ends.h"

#define STAND_IN ASHLAR_API __weak

/* Not through dlsym(), whose lock a thread that is stuck may hold. */
static __attribute__((__noreturn__)) void leave(int status)
{
	ashlar_stats_set_end(STATS_EXITED);
	for (;;)
		syscall(SYS_exit_group, status);
}

STAND_IN void _exit(int status)
{
	leave(status);
}

STAND_IN void _Exit(int status)
{
	leave(status);
}

/* Tools such as fakeroot stand in for these too. */
#define next(name) ((__typeof__(name) *)loader_symbol(RTLD_NEXT, #name))

STAND_IN int execve(const char *path, char *const argv[], char *const envp[])
{
	__typeof__(execve) *real = next(execve);

	return execute(real ? real(path, argv, envp) :
			      syscall(SYS_execve, path, argv, envp));
}

STAND_IN int fexecve(int fd, char *const argv[], char *const envp[])
{
	__typeof__(fexecve) *real = next(fexecve);

	return execute(real ? real(fd, argv, envp) :
			      syscall(SYS_execveat, fd, "", argv, envp,
				      AT_EMPTY_PATH));
}

/* Only glibc 2.34 and later declare it. */
#if !defined(__GLIBC__) || __GLIBC_MINOR__ < 34
int execveat(int directory, const char *path, char *const argv[],
	     char *const envp[], int flags);
#endif

STAND_IN int execveat(int directory, const char *path, char *const argv[],
		      char *const envp[], int flags)
{
	__typeof__(execveat) *real = next(execveat);

	return execute(real ? real(directory, path, argv, envp, flags) :
			      syscall(SYS_execveat, directory, path, argv, envp,
				      flags));
}

STAND_IN int execv(const char *path, char *const argv[])
{
	__typeof__(execv) *real = next(execv);

	return real ? execute(real(path, argv)) : execve(path, argv, environ);
}

STAND_IN int execvp(const char *file, char *const argv[])
{
	__typeof__(execvp) *real = next(execvp);

	return execute(real ? real(file, argv) : execvpe(file, argv, environ));
}

/* Counts with the NULL that ends them. */
static size_t count_arguments(const char *first, va_list rest)
{
	size_t count = 1;
	va_list copy;

	va_copy(copy, rest);
	for (; first; first = va_arg(copy, const char *))
		count++;
	va_end(copy);
	return count;
}

enum list_form {
	PLAIN,
	SEARCHING,
	WITH_ENVIRONMENT,
};

/* The array is on the stack, since a child of vfork() must not allocate. */
static int execute_list(enum list_form form, const char *file,
			const char *first, va_list rest)
{
	char **argv =
		__builtin_alloca(count_arguments(first, rest) * sizeof(*argv));

	argv[0] = (char *)first;
	for (size_t i = 0; argv[i]; i++)
		argv[i + 1] = va_arg(rest, char *);
	if (form == WITH_ENVIRONMENT)
		return execve(file, argv, va_arg(rest, char **));
	return form == SEARCHING ? execvp(file, argv) : execv(file, argv);
}

#define execute_arguments(form, file, first)                         \
	({                                                           \
		va_list rest;                                        \
		va_start(rest, first);                               \
		int failure = execute_list(form, file, first, rest); \
		va_end(rest);                                        \
		failure;                                             \
	})

STAND_IN int execl(const char *file, const char *first, ...)
{
	return execute_arguments(PLAIN, file, first);
}

STAND_IN int execlp(const char *file, const char *first, ...)
{
	return execute_arguments(SEARCHING, file, first);
}

STAND_IN int execle(const char *file, const char *first, ...)
{
	return execute_arguments(WITH_ENVIRONMENT, file, first);
}
