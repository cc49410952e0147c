// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Lets libashlar-malloc.so load into a program that brings an older glibc than
 * the one it was built with, back to 2.17, as conda's, Nix's and Yocto's do.
 *
 * The loader refuses a library that names a symbol version it does not know. So
 * the link sends each call of a function with a newer version here, and this file
 * refers to the function weakly and without a version. Before glibc 2.34, most of
 * them are in libpthread or libdl. A program without those has no threads and no
 * plugins, and gets answers that say so.
 *
 * Every weak symbol whose address is tested has to be bound at start-up, so one
 * function stands for its whole library.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/compiler.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#include "../../shim/kernel/os/errno.h"
#include "../../shim/kernel/os/syscall.h"

/* lld refuses an empty version; linking.mk gets the same from it in another way. */
#ifdef LINKED_BY_LLD
#define LIBC_NAME(name) "__real_" #name
#define DROP_VERSION(name) __asm__(".weak __real_" #name)
#else
#define LIBC_NAME(name) "libc_" #name
#define DROP_VERSION(name) __asm__(".symver libc_" #name ", " #name "@")
#endif

/* This declares libc's own function, and ours that stands in front of it. */
#define WRAPPED(name)                                                 \
	extern __typeof__(name) wrap_##name __asm__("__wrap_" #name), \
		libc_##name __asm__(LIBC_NAME(name)) __attribute__((__weak__))

/* A call through this is bound at start-up, and takes no stack for that in malloc. */
#define EAGERLY(function) READ_ONCE((__typeof__(function) *){ function })

/* An old libc has this, and its libdl calls it. It aborts if it finds nothing. */
void *libc__dl_sym(void *handle, const char *name,
		   void *caller) __asm__(LIBC_NAME(_dl_sym))
	__attribute__((__weak__));
DROP_VERSION(_dl_sym);

WRAPPED(dlsym);
DROP_VERSION(dlsym);

void *wrap_dlsym(void *handle, const char *name)
{
	if (libc_dlsym)
		return libc_dlsym(handle, name);
	if (strcmp(name, "__register_atfork"))
		return NULL;
	return libc__dl_sym(handle, name, wrap_dlsym);
}

WRAPPED(dlopen);
DROP_VERSION(dlopen);

void *wrap_dlopen(const char *path, int flags)
{
	return libc_dlsym ? libc_dlopen(path, flags) : NULL;
}

WRAPPED(dladdr);
DROP_VERSION(dladdr);

int wrap_dladdr(const void *address, Dl_info *info)
{
	return libc_dlsym ? libc_dladdr(address, info) : 0;
}

WRAPPED(dladdr1);
DROP_VERSION(dladdr1);

int wrap_dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
	return libc_dlsym ? libc_dladdr1(address, info, extra, flags) : 0;
}

WRAPPED(pthread_key_create);
DROP_VERSION(pthread_key_create);

int wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
	if (!libc_pthread_key_create)
		return EAGAIN;
	return EAGERLY(libc_pthread_key_create)(key, destructor);
}

WRAPPED(pthread_create);
DROP_VERSION(pthread_create);

int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			void *(*function)(void *), void *argument)
{
	if (!libc_pthread_key_create)
		return EAGAIN;
	return libc_pthread_create(thread, attributes, function, argument);
}

WRAPPED(pthread_key_delete);
DROP_VERSION(pthread_key_delete);

/* These three are called only once there is a key or a thread. */
int wrap_pthread_key_delete(pthread_key_t key)
{
	return EAGERLY(libc_pthread_key_delete)(key);
}

WRAPPED(pthread_setspecific);
DROP_VERSION(pthread_setspecific);

int wrap_pthread_setspecific(pthread_key_t key, const void *value)
{
	return EAGERLY(libc_pthread_setspecific)(key, value);
}

WRAPPED(pthread_join);
DROP_VERSION(pthread_join);

int wrap_pthread_join(pthread_t thread, void **result)
{
	return libc_pthread_join(thread, result);
}

WRAPPED(fstat);
DROP_VERSION(fstat);

/* Before glibc 2.33, these two were not functions of the shared library. */
int wrap_fstat(int fd, struct stat *status)
{
	if (libc_fstat)
		return libc_fstat(fd, status);
	return with_errno(raw_syscall(SYS_fstat, fd, (long)status, 0, 0, 0, 0));
}

WRAPPED(stat);
DROP_VERSION(stat);

int wrap_stat(const char *path, struct stat *status)
{
	if (libc_fstat)
		return libc_stat(path, status);
	return with_errno(raw_syscall(SYS_newfstatat, AT_FDCWD, (long)path,
				      (long)status, 0, 0, 0));
}

/*
 * From glibc 2.38 on, its headers rename these two. Both return 64 bits, and our
 * calls have no use for C23's binary prefix.
 */
unsigned long first_strtoul(const char *text, char **end,
			    int base) __asm__("strtoul");
unsigned long wrap_strtoul(const char *text, char **end,
			   int base) __asm__("__wrap___isoc23_strtoul");
unsigned long wrap_strtoull(const char *text, char **end,
			    int base) __asm__("__wrap___isoc23_strtoull");

unsigned long wrap_strtoul(const char *text, char **end, int base)
{
	return first_strtoul(text, end, base);
}

unsigned long wrap_strtoull(const char *text, char **end, int base)
{
	return first_strtoul(text, end, base);
}
