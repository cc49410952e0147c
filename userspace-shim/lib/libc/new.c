// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * operator new and delete. The array and sized forms call the plain ones by
 * name, as the standard has it, since a program may replace only those.
 *
 * C cannot catch, so the nothrow forms of new need the C++ library's, which
 * wrap the forms here in a try block. A static link simply gets those; for the
 * shared library, see new_nothrow.c.
 */
#include <core/alloc/fastpath.h>

#include "cxx_library.h"
#include "free.h"
#include "malloc.h"
#include "new.h"

/* These name our own definitions, which the public names may no longer lead to. */
#define OWN(name, symbol)                                                   \
	CXX_ALIAS_LINKAGE __typeof__(cxx_##name) ashlar_own_##name __alias( \
		symbol)

OWN(new, throwing_new);
OWN(new_aligned, throwing_new_aligned);
OWN(new_array, throwing_new_array);
OWN(new_array_aligned, throwing_new_array_aligned);
OWN(delete, _ZdlPv);
OWN(delete_sized, _ZdlPvm);
OWN(delete_nothrow, _ZdlPvRKSt9nothrow_t);
OWN(delete_aligned, _ZdlPvSt11align_val_t);
OWN(delete_aligned_sized, _ZdlPvmSt11align_val_t);
OWN(delete_aligned_nothrow, _ZdlPvSt11align_val_tRKSt9nothrow_t);
OWN(delete_array, _ZdaPv);
OWN(delete_array_sized, _ZdaPvm);
OWN(delete_array_nothrow, _ZdaPvRKSt9nothrow_t);
OWN(delete_array_aligned, _ZdaPvSt11align_val_t);
OWN(delete_array_aligned_sized, _ZdaPvmSt11align_val_t);
OWN(delete_array_aligned_nothrow, _ZdaPvSt11align_val_tRKSt9nothrow_t);

/* Calling aligned_alloc() also pulls the malloc family into a static link. */
static noinline void *new_slow(size_t size, size_t align)
{
	ashlar_cxx_prepare();
	for (;;) {
		void *p = aligned_alloc(align, size);
		new_handler_t handler;

		if (likely(p))
			return p;
		handler = ashlar_get_new_handler();
		if (!handler)
			ashlar_throw_bad_alloc();
		handler();
	}
}

static noinline void *new_plain_slow(size_t size)
{
	return alloc_between_samples(size) ?: new_slow(size, MIN_ALIGN);
}

static noinline void *new_aligned_slow(size_t size, size_t align)
{
	return alloc_aligned_between_samples(size, align) ?:
							    new_slow(size, align);
}

static void *throwing_new(size_t size)
{
	return alloc_from_bin(size) ?: new_plain_slow(size);
}

static void *throwing_new_aligned(size_t size, size_t align)
{
	return alloc_aligned_from_bin(size, align) ?:
		       new_aligned_slow(size, align);
}

void cxx_delete(void *p)
{
	libc_free(p);
}

void cxx_delete_aligned(void *p, size_t align)
{
	libc_free(p);
}

static void *throwing_new_array(size_t size)
{
	return cxx_new(size);
}

static void *throwing_new_array_aligned(size_t size, size_t align)
{
	return cxx_new_aligned(size, align);
}

/*
 * The forms that throw are aliases. clang marks every C function as one that cannot,
 * and its link-time optimiser would then drop the callers' catch blocks.
 */
void *cxx_new(size_t size) __alias(throwing_new);
void *cxx_new_array(size_t size) __alias(throwing_new_array);
void *cxx_new_aligned(size_t size, size_t align) __alias(throwing_new_aligned);
void *cxx_new_array_aligned(size_t size, size_t align)
	__alias(throwing_new_array_aligned);

void cxx_delete_sized(void *p, size_t size)
{
	if (likely(cxx_delete == ashlar_own_delete))
		libc_free(p);
	else
		cxx_delete(p);
}

void cxx_delete_nothrow(void *p, const void *tag)
{
	cxx_delete(p);
}

void cxx_delete_array(void *p)
{
	cxx_delete(p);
}

void cxx_delete_array_sized(void *p, size_t size)
{
	cxx_delete_array(p);
}

void cxx_delete_array_nothrow(void *p, const void *tag)
{
	cxx_delete_array(p);
}

void cxx_delete_aligned_sized(void *p, size_t size, size_t align)
{
	if (likely(cxx_delete_aligned == ashlar_own_delete_aligned))
		libc_free(p);
	else
		cxx_delete_aligned(p, align);
}

void cxx_delete_aligned_nothrow(void *p, size_t align, const void *tag)
{
	cxx_delete_aligned(p, align);
}

void cxx_delete_array_aligned(void *p, size_t align)
{
	cxx_delete_aligned(p, align);
}

void cxx_delete_array_aligned_sized(void *p, size_t size, size_t align)
{
	cxx_delete_array_aligned(p, align);
}

void cxx_delete_array_aligned_nothrow(void *p, size_t align, const void *tag)
{
	cxx_delete_array_aligned(p, align);
}

bool ashlar_new_is_replaced(void)
{
	return cxx_new != ashlar_own_new ||
	       cxx_new_array != ashlar_own_new_array ||
	       cxx_new_aligned != ashlar_own_new_aligned ||
	       cxx_new_array_aligned != ashlar_own_new_array_aligned;
}
