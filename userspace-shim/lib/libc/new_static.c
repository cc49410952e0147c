// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The C++ library in a static link. The references are strong, since weak ones
 * pull nothing from an archive; C programs never pull in this member.
 */
#include <stdlib.h>

#include "cxx_library.h"

new_handler_t std_get_new_handler(void) __asm__(GET_NEW_HANDLER);
void std_throw_bad_alloc(void) __asm__(THROW_BAD_ALLOC);

void ashlar_cxx_prepare(void)
{
}

new_handler_t ashlar_get_new_handler(void)
{
	return std_get_new_handler();
}

void ashlar_throw_bad_alloc(void)
{
	std_throw_bad_alloc();
	abort();
}
