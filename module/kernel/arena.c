// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The kernel's side of what core/arena/host.h asks for. */
#include <linux/mm.h>

#include <core/arena/host.h>

void *ashlar_home_chunk_map(size_t size, gfp_t gfp)
{
	return ashlar_home_map(PAGE_ALIGN(size), false, gfp);
}

void ashlar_home_chunk_unmap(void *start, size_t size)
{
	ashlar_home_unmap(start, PAGE_ALIGN(size), false);
}

bool ashlar_home_roots(const void *start, size_t size, bool add)
{
	return false;
}

void *ashlar_home_resize_range(void *start, size_t old_size, size_t new_size)
{
	return NULL;
}
