// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The kernel's side of what core/base/home.h asks for arenas. */
#include <linux/mm.h>

#include <core/base/home.h>

void *ashlar_home_chunk_map(size_t size, gfp_t gfp)
{
	return ashlar_home_map(PAGE_ALIGN(size), false, gfp);
}

void ashlar_home_chunk_unmap(void *start, size_t size)
{
	ashlar_home_unmap(start, PAGE_ALIGN(size), false);
}

void ashlar_home_roots(const void *start, size_t size, bool add)
{
}

bool ashlar_home_seeks_leaks(void)
{
	return false;
}

const bool ashlar_home_saves;

void *ashlar_home_place(size_t size)
{
	return NULL;
}

bool ashlar_home_move_end(void *start, size_t old_size, size_t new_size)
{
	return false;
}
