// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Allocates on stacks that are hard to walk, or that make no sense at all. */
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((__noinline__))
#define STACK_SIZE (128 << 10)
#define ROUNDS 3000

static void *volatile block;
static void *volatile in_plugin;
static char *stack;
static sigjmp_buf back;

static FRAME void take(void)
{
	block = malloc(1 << 20);
	free(block);
}

static FRAME void huge_frame(void)
{
	volatile char room[300000];

	room[0] = 0;
	take();
	room[1] = room[0];
}

static FRAME void realigned(size_t size)
{
	volatile char aligned[64] __attribute__((__aligned__(256)));

	block = __builtin_alloca(size);
	aligned[0] = 0;
	huge_frame();
	aligned[1] = aligned[0];
}

static void on_other_stack(int signal)
{
	take();
	assert(signal == SIGUSR1);
}

static FRAME void odd_frames(void)
{
	struct sigaction action = { .sa_handler = on_other_stack,
				    .sa_flags = SA_ONSTACK };

	realigned(getpid() % 100 + 1);
	assert(!sigaltstack(&(stack_t){ stack, 0, STACK_SIZE }, NULL));
	assert(!sigaction(SIGUSR1, &action, NULL));
	raise(SIGUSR1);
}

/* What may be left on a stack: numbers, pointers, and addresses in all kinds of code. */
static uintptr_t garbage(void)
{
	const uintptr_t near[] = {
		0,
		(uintptr_t)random() << 31,
		(uintptr_t)stack + STACK_SIZE - 512,
		(uintptr_t)realigned,
		(uintptr_t)realigned,
		(uintptr_t)sigaction - 512,
		(uintptr_t)printf,
		(uintptr_t)in_plugin,
		-512,
	};

	return near[random() % (sizeof(near) / sizeof(*near))] + random() % 512;
}

/* It overwrites its own return address and all above, and so must not return. */
static FRAME void on_garbage(void)
{
	uintptr_t *word = __builtin_frame_address(0);

	while ((char *)word < stack + STACK_SIZE)
		*word++ = garbage();
	take();
	siglongjmp(back, 1);
}

static FRAME void run_on_garbage(void)
{
	ucontext_t fiber;

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ stack, 0, STACK_SIZE - 1024 };
	fiber.uc_link = NULL;
	makecontext(&fiber, on_garbage, 0);
	if (!sigsetjmp(back, 0))
		setcontext(&fiber);
}

static void *unload_for_ever(void *unused)
{
	for (;;) {
		void *plugin = dlopen("./plugin.so", RTLD_NOW);

		in_plugin = dlsym(plugin, "entry");
		dlclose(plugin);
	}
	return unused;
}

static void refuse_process_vm_readv(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	assert(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	assert(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		      &(struct sock_fprog){ 4, filter }));
}

int main(int argc, char **argv)
{
	pthread_t thread;

	/* Nothing can be read above the stack. */
	stack = mmap(NULL, 2 * STACK_SIZE, PROT_NONE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert(!mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE));
	if (!strcmp(argv[1], "odd-frames")) {
		odd_frames();
		return 0;
	}
	if (argc > 2 && !strcmp(argv[2], "unloading"))
		pthread_create(&thread, NULL, unload_for_ever, NULL);
	else if (argc > 2)
		refuse_process_vm_readv();
	for (int i = 0; i < ROUNDS; i++)
		run_on_garbage();
	dprintf(STDOUT_FILENO, "%d\n", ROUNDS);
	_exit(0);
}
