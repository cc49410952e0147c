// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The C++ library in a dynamic link. It is looked up when it is needed: it may
 * have come with a plugin, long after this library was loaded.
 */
#include <dlfcn.h>
#include <linux/kernel.h>
#include <stdlib.h>

#include "new.h"

static void *cxx_library_symbol(const char *name)
{
	static const char *const libraries[] = { "libstdc++.so.6",
						 "libc++.so.1" };
	void *symbol = dlsym(RTLD_NEXT, name);

	for (size_t i = 0; !symbol && i < ARRAY_SIZE(libraries); i++) {
		void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);

		if (library)
			symbol = dlsym(library, name);
	}
	return symbol;
}

/* Keeps what it found in *@cache: a lookup is slow, and may need memory. */
static void *cxx_function(void **cache, const char *name)
{
	if (!READ_ONCE(*cache))
		WRITE_ONCE(*cache, cxx_library_symbol(name));
	return READ_ONCE(*cache);
}

new_handler_t ashlar_get_new_handler(void)
{
	static void *cache;
	new_handler_t (*get)(void) = cxx_function(&cache, GET_NEW_HANDLER);

	return get ? get() : NULL;
}

void ashlar_throw_bad_alloc(void)
{
	static void *cache;
	void (*thrower)(void) = cxx_function(&cache, THROW_BAD_ALLOC);

	if (thrower)
		thrower();
	abort();
}
