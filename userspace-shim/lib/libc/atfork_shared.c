// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Our fork handlers must be registered before any other, but the constructors of
 * a program's libraries run before a preloaded one's. So every registration
 * passes through here. Our own does too, unless libc comes before this library,
 * as it does after dlopen().
 */
#include <ashlar/types.h>
#include <dlfcn.h>
#include <linux/compiler.h>
#include <pthread.h>

#include "../../shim/kernel/sched/cpu.h"

/* glibc's pthread_atfork() is inline, and adds the caller's module. */
#ifdef __GLIBC__
#define REGISTER "__register_atfork"
#else
#define REGISTER "pthread_atfork"
#endif

/*
 * The start files would define this, but are not linked. The library is never
 * unloaded, and NULL tells libc to keep its handlers for good.
 */
__asm__(".pushsection .rodata\n"
	".balign 8\n"
	".globl __dso_handle\n"
	".hidden __dso_handle\n"
	"__dso_handle: .quad 0\n"
	".popsection");

typedef int register_fn(void (*prepare)(void), void (*parent)(void),
			void (*child)(void), void *module);

ASHLAR_API register_fn register_handlers __asm__(REGISTER);

int register_handlers(void (*prepare)(void), void (*parent)(void),
		      void (*child)(void), void *module)
{
	static register_fn *cached;
	register_fn *next = READ_ONCE(cached);

	/* A library that comes after libc has none next, and hides nothing. */
	if (!next) {
		next = dlsym(RTLD_NEXT, REGISTER) ?:
						    dlsym(RTLD_DEFAULT, REGISTER);
		WRITE_ONCE(cached, next);
	}
	ashlar_watch_forks_first();
	return next(prepare, parent, child, module);
}
