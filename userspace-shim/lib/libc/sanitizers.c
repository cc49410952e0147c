// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A sanitizer must be its program's only allocator, and ASan's runtime must be
 * the first library. So a sanitized program that finds Ashlar in LD_PRELOAD is
 * executed again without it.
 *
 * That has to happen before any of its code has run. Sanitizers start before
 * every constructor, which leaves an indirect function's resolver: the loader
 * calls that while it relocates this library. No other library can be called
 * then, for a sanitizer that is not yet relocated may intercept the call.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__GLIBC__) && (defined(__x86_64__) || defined(__aarch64__))
#include "../../shim/kernel/os/syscall.h"

#define call(name, a, b, c, d) \
	raw_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), d, 0, 0)

/*
 * This is more than the kernel lets arguments and environment take, pointers
 * included.
 */
#define VECTOR_BYTES (8 << 20)

/* Every sanitizer that has an allocator defines this. UBSan has none. */
size_t sanitizer_heap_size(void) __asm__("__sanitizer_get_heap_size")
	__attribute__((__weak__));

struct vector {
	char text[VECTOR_BYTES];
	char *strings[VECTOR_BYTES / sizeof(char *)];
};

struct invocation {
	struct vector arguments, environment;
	char program[PATH_MAX];
};

/* Returns what follows @prefix in @text, or NULL if it does not start so. */
static char *after(char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

/* @vector is zeroed, and @path holds strings that each end in a NUL. */
static bool read_vector(struct vector *vector, const char *path)
{
	long fd = call(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC, 0);
	char **next = vector->strings;
	long size = 0, got;

	while ((got = call(read, fd, vector->text + size, VECTOR_BYTES - size,
			   0)) > 0)
		size += got;
	call(close, fd, 0, 0, 0);
	for (long i = 0; i < size; i++)
		if (!i || !vector->text[i - 1])
			*next++ = vector->text + i;
	return !got;
}

/* Edits the value of LD_PRELOAD in place. Returns whether Ashlar was in it. */
static bool remove_ashlar(char *list)
{
	char *end = list, *next = list;
	bool found = false, more = true;

	while (more) {
		char *entry = next, *file = next;

		while (*next && *next != ':' && *next != ' ')
			if (*next++ == '/')
				file = next;
		more = *next;
		*next++ = '\0';
		if (after(file, "libashlar-")) {
			found = true;
			continue;
		}
		if (*entry && end != list)
			*end++ = ':';
		while (*entry)
			*end++ = *entry++;
	}
	*end = '\0';
	return found;
}

static bool clean_environment(char **environment)
{
	char **kept = environment;
	bool found = false;

	for (; *environment; environment++) {
		char *list = after(*environment, "LD_PRELOAD=");

		if (list && remove_ashlar(list))
			found = true;
		if (!list || *list)
			*kept++ = *environment;
	}
	*kept = NULL;
	return found;
}

/* /proc has the arguments even if they went to the loader, as a command. */
static void execute_again(struct invocation *self)
{
	char **argv = self->arguments.strings;
	char **envp = self->environment.strings;

	if (!read_vector(&self->environment, "/proc/self/environ") ||
	    !clean_environment(envp) ||
	    !read_vector(&self->arguments, "/proc/self/cmdline"))
		return;
	/*
	 * The program is run by its path if it still has one, or ps would call
	 * it "exe".
	 */
	call(readlinkat, AT_FDCWD, "/proc/self/exe", self->program,
	     PATH_MAX - 1);
	call(execve, self->program, argv, envp, 0);
	call(execve, "/proc/self/exe", argv, envp, 0);
}

static void nothing(void)
{
}

static __attribute__((__used__)) void (*step_aside(void))(void)
{
	long self;

	/* Once libc has set environ, this is dlopen(), and far too late. */
	if (!sanitizer_heap_size || environ)
		return nothing;
	self = raw_syscall(SYS_mmap, 0, sizeof(struct invocation),
			   PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (self > 0) {
		execute_again((struct invocation *)self);
		call(munmap, self, sizeof(struct invocation), 0, 0);
	}
	return nothing;
}

static void resolved(void) __attribute__((__ifunc__("step_aside")));

/* Only a function that is called gets resolved. */
static __attribute__((__constructor__)) void call_resolved(void)
{
	resolved();
}

#endif
