// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A job of a build, which does what its arguments say, in order, up to a "--". It
 * uses libc alone, so it can be linked in any way.
 */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((__noinline__))

static char *volatile block;
static size_t block_size;

static FRAME void *xmalloc(size_t size)
{
	block_size = size;
	block = malloc(size);
	return memset(block, 1, size);
}

static FRAME void parse(size_t size)
{
	assert(xmalloc(size));
}

static FRAME void optimize(size_t size)
{
	assert(xmalloc(size) == block);
}

static void share(size_t size)
{
	block_size = size;
	block = mmap(NULL, size, PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	memset(block, 1, size);
}

static void spin(long milliseconds)
{
	while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
		for (volatile int i = 0; i < 100000; i++)
			;
}

/* The test holds the lock of this file for as long as its jobs are to stay. */
static void hold(void)
{
	close(open("ready", O_WRONLY | O_CREAT, 0666));
	assert(!flock(open("gate", O_RDONLY), LOCK_SH));
}

static void say_signal(int signal)
{
	char line[] = { '0' + signal / 10, '0' + signal % 10, '\n' };

	assert(write(STDOUT_FILENO, line, sizeof(line)) > 0);
}

/* Prints each signal's number. A real-time signal is queued as often as it is sent. */
static void listen_to_signals(void)
{
	signal(SIGINT, say_signal);
	signal(SIGUSR1, say_signal);
	signal(40, say_signal);
	say_signal(0);
	for (;;)
		pause();
}

static void *obey_all(void *words);

/* The child does the rest, and the parent waits for it. */
static void leave_to_child(pid_t child)
{
	if (child)
		exit(wait(NULL) != child);
}

static int borrow_memory(void *unused)
{
	(void)unused;
	hold();
	return 0;
}

static void obey_verb(char **word)
{
	static char stack[64 << 10];
	pthread_t thread;

	if (!strcmp(*word, "hold")) {
		hold();
	} else if (!strcmp(*word, "lock")) {
		assert(!flock(open("gate", O_RDONLY | O_CREAT, 0666), LOCK_EX));
		pause();
	} else if (!strcmp(*word, "write")) {
		memset(block, 2, block_size);
	} else if (!strcmp(*word, "free")) {
		free(block);
	} else if (!strcmp(*word, "kill")) {
		raise(SIGKILL);
	} else if (!strcmp(*word, "fork")) {
		leave_to_child(fork());
	} else if (!strcmp(*word, "clone")) {
		leave_to_child(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
	} else if (!strcmp(*word, "vfork")) {
		leave_to_child(clone(borrow_memory, stack + sizeof(stack),
				     CLONE_VM | CLONE_VFORK | SIGCHLD, NULL));
	} else if (!strcmp(*word, "thread")) {
		pthread_create(&thread, NULL, obey_all, word + 1);
		pthread_exit(NULL);
	} else if (!strcmp(*word, "threads")) {
		assert(!system("grep Threads /proc/$PPID/status"));
	} else if (!strcmp(*word, "size")) {
		assert(!system(
			"awk '/VmSize/ { print $2 }' /proc/$PPID/status"));
	} else {
		assert(!strcmp(*word, "signals"));
		listen_to_signals();
	}
}

static void *obey_all(void *words)
{
	for (char **word = words; *word && strcmp(*word, "--"); word++) {
		if (!strcmp(*word, "parse"))
			parse(atol(*++word) << 20);
		else if (!strcmp(*word, "optimize"))
			optimize(atol(*++word) << 20);
		else if (!strcmp(*word, "share"))
			share(atol(*++word) << 20);
		else if (!strcmp(*word, "spin"))
			spin(atol(*++word));
		else if (!strcmp(*word, "exit_group"))
			syscall(SYS_exit_group, atoi(*++word));
		else
			obey_verb(word);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	return argc < 1 || obey_all(argv + 1);
}
