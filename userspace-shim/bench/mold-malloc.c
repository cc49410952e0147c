// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The calls that mold makes to mimalloc, passed on to malloc so that it can be raced. */
#include <stdlib.h>

#include "mold-malloc.h"

void *mi_new_nothrow(size_t size)
{
	return malloc(size);
}

void *mi_new_aligned_nothrow(size_t size, size_t align)
{
	return aligned_alloc(align, size);
}

static void *checked(void *p)
{
	if (!p)
		abort();
	return p;
}

void *mi_new(size_t size)
{
	return checked(malloc(size));
}

void *mi_new_aligned(size_t size, size_t align)
{
	return checked(aligned_alloc(align, size));
}

void mi_free(void *p)
{
	free(p);
}

void mi_free_size(void *p) __attribute__((__alias__("mi_free")));
void mi_free_aligned(void *p) __attribute__((__alias__("mi_free")));
void mi_free_size_aligned(void *p) __attribute__((__alias__("mi_free")));

void mi_option_disable(void)
{
}
