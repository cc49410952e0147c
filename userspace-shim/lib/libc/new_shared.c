// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The C++ library in a dynamic link. The program may have started with it, or
 * hold parts of it, or it may come with a plugin long after we were loaded.
 */
#include <dlfcn.h>
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <stdlib.h>

#include "../../shim/kernel/os/os.h"
#include "cxx_library.h"

/* These also make a program that has them inside export them. */
__weak new_handler_t std_get_new_handler(void) __asm__(GET_NEW_HANDLER);
__weak void std_throw_bad_alloc(void) __asm__(THROW_BAD_ALLOC);

/*
 * To find a plugin's C++ library, and for a thread to throw with it for the
 * first time, both need memory just when there is none. This is enough for a
 * slab of each size that they ask for. It is never touched.
 */
#define RESERVE_SIZE (SZ_256K + SZ_64K)

static void *reserve;

void ashlar_cxx_prepare(void)
{
	if (!std_get_new_handler && !READ_ONCE(reserve))
		free(xchg(&reserve, malloc(RESERVE_SIZE)));
}

static bool same_object(const void *a, const void *b)
{
	Dl_info x, y;

	return a && b && dladdr(a, &x) && dladdr(b, &y) &&
	       x.dli_fbase == y.dli_fbase;
}

static void *cxx_library_symbol(const char *name)
{
	static const char *const libraries[] = { "libstdc++.so.6",
						 "libc++.so.1" };
	void *symbol = dlsym(RTLD_NEXT, name);

	/* The next operator new might be another allocator's. */
	if (same_object(symbol, dlsym(RTLD_NEXT, GET_NEW_HANDLER)))
		return symbol;

	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);

		if (library)
			return dlsym(library, name);
	}
	return NULL;
}

void *ashlar_cxx_function(void **cache, const char *name)
{
	if (!READ_ONCE(*cache))
		WRITE_ONCE(*cache, cxx_library_symbol(name));
	return READ_ONCE(*cache);
}

new_handler_t ashlar_get_new_handler(void)
{
	new_handler_t (*get)(void) = std_get_new_handler;
	static void *cache;

	/* Every failure comes here first. */
	free(xchg(&reserve, NULL));
	if (!get)
		get = ashlar_cxx_function(&cache, GET_NEW_HANDLER);
	return get ? get() : NULL;
}

void ashlar_throw_bad_alloc(void)
{
	void (*thrower)(void) = std_throw_bad_alloc;
	static void *cache;

	if (!thrower)
		thrower = ashlar_cxx_function(&cache, THROW_BAD_ALLOC);
	if (thrower)
		thrower();
	os_abort(
		"out of memory in operator new, and no C++ library to throw with");
}
