// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The C++ library, as the amalgamation reaches it. That is one object, which C
 * programs link too, so the references have to be weak.
 */
#include <linux/compiler.h>

#include "../../shim/kernel/os/os.h"
#include "cxx_library.h"

/* A program that sets a handler has this too. */
__weak new_handler_t std_get_new_handler(void) __asm__(GET_NEW_HANDLER);
__weak void std_throw_bad_alloc(void) __asm__(THROW_BAD_ALLOC);

/*
 * A weak reference pulls nothing from an archive. A name that is undefined and never
 * used does, and is no error where nothing defines it. These two share a member with
 * the thrower, one in libstdc++ and one in libc++.
 */
__asm__(".globl _ZSt21__throw_bad_exceptionv, _ZSt7nothrow");

void ashlar_cxx_prepare(void)
{
}

new_handler_t ashlar_get_new_handler(void)
{
	return std_get_new_handler ? std_get_new_handler() : NULL;
}

void ashlar_throw_bad_alloc(void)
{
	if (std_throw_bad_alloc)
		std_throw_bad_alloc();
	os_abort("operator new: out of memory, and nothing to throw with");
}
