// SPDX-License-Identifier: GPL-2.0 OR MIT
/* An instrumented program that does what its arguments say, in order. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char from[64], to[64];
static void *plugins[2];
static volatile long sum;

/* Without branches, so that its only counter is the number of calls. */
__attribute__((noinline)) void hit(long i)
{
	sum += i;
}

__attribute__((noinline)) void decide(long i)
{
	if (i % 3 == 0 && i % 5 != 0)
		sum += i;
}

__attribute__((noinline)) void rare(long i)
{
	sum -= i;
}

static void (*volatile targets[])(long) = { hit, rare };

/* Calls hit() @count times. It has a value site of each kind. */
__attribute__((noinline)) void work(long count)
{
	for (long i = 0; i < count; i++) {
		targets[0](i);
		decide(i);
		memcpy(to, from, i % 4 + 1);
		sum += to[0];
	}
	targets[1](count);
}

static void *thread(void *count)
{
	/* Instrumented code is only exact if threads take turns. */
	pthread_mutex_lock(&lock);
	work(*(long *)count);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void in_threads(long count)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, thread, &count);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

/* The parent and three children count at the same time. */
static void in_children(long count, const char *ending)
{
	for (int i = 0; i < 3; i++) {
		if (fork())
			continue;
		work(count);
		if (!strcmp(ending, "kill"))
			raise(SIGKILL);
		if (!strcmp(ending, "exec"))
			execlp("true", "true", NULL);
		exit(0);
	}
	work(count);
	while (wait(NULL) > 0)
		;
}

static void call_plugin(int index, const char *path, long count)
{
	void (*call)(long count);

	plugins[index] = dlopen(path, RTLD_NOW);
	call = dlsym(plugins[index], "library_work");
	call(count);
}

static void pause_for_test(void)
{
	char byte;

	if (write(STDOUT_FILENO, "ready\n", 6) < 0 ||
	    read(STDIN_FILENO, &byte, 1) < 0)
		abort();
}

/* Every file that exists so far can no longer be opened. */
static void lose_rights(const char *directory_mode)
{
	if (chmod(".", strtol(directory_mode, NULL, 8)))
		abort();
	if (system("chmod a-w ./*") || (!getuid() && setuid(65534)))
		abort();
}

/* Takes every low number for a stream that exit() has yet to flush. */
static void reuse_descriptors(void)
{
	for (int fd = 3; fd < 16; fd++)
		close(fd);
	for (int fd = 3; fd < 16; fd++)
		fputc('x', fopen("own.txt", "a"));
}

int main(int argc, char **argv)
{
	while (*++argv) {
		const char *verb = *argv;

		if (!strcmp(verb, "work")) {
			work(atol(*++argv));
		} else if (!strcmp(verb, "threads")) {
			in_threads(atol(*++argv));
		} else if (!strcmp(verb, "fork")) {
			in_children(atol(argv[1]), argv[2]);
			argv += 2;
		} else if (!strcmp(verb, "library")) {
			library_work(atol(*++argv));
		} else if (!strcmp(verb, "dlopen")) {
			call_plugin(atoi(argv[1]), argv[2], atol(argv[3]));
			argv += 3;
		} else if (!strcmp(verb, "dlclose")) {
			dlclose(plugins[atoi(*++argv)]);
		} else if (!strcmp(verb, "pause")) {
			pause_for_test();
		} else if (!strcmp(verb, "kill")) {
			raise(SIGKILL);
		} else if (!strcmp(verb, "_exit")) {
			_exit(0);
		} else if (!strcmp(verb, "daemon")) {
			if (chdir("/"))
				abort();
			for (int fd = 3; fd < 64; fd++)
				close(fd);
		} else if (!strcmp(verb, "lose")) {
			lose_rights(*++argv);
		} else if (!strcmp(verb, "reuse")) {
			reuse_descriptors();
		} else if (!strcmp(verb, "closed")) {
			/* Exits with how many of 0, 1 and 2 are open. */
			_exit((fcntl(0, F_GETFD) >= 0) +
			      (fcntl(1, F_GETFD) >= 0) +
			      (fcntl(2, F_GETFD) >= 0));
		} else if (!strcmp(verb, "write")) {
			__llvm_profile_write_file();
		} else if (!strcmp(verb, "dump")) {
			__llvm_profile_dump();
		} else if (!strcmp(verb, "reset")) {
			__llvm_profile_reset_counters();
		} else if (!strcmp(verb, "name")) {
			__llvm_profile_set_filename(*++argv);
		} else {
			abort();
		}
	}
	return 0;
}
