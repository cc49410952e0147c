// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The nothrow forms of new, through which LLVM gets its buffers. Each must act
 * as a call to the throwing form in a try block. That makes a difference only
 * if the program has replaced new, or if a new-handler has to run; the C++
 * library's own form then does the work.
 */
#include <core/alloc/fastpath.h>

#include "malloc.h"
#include "cxx_library.h"
#include "new.h"

struct form {
	const char *symbol;
	bool array;
	bool aligned;
	void *in_library;
};

enum {
	UNKNOWN,
	OURS,
	REPLACED
};

static int whose_new;

/*
 * Allocates for a program that has no such form to call, having linked its C++
 * library statically. Nothing can catch an exception here.
 */
static void *without_library(const struct form *form, size_t size, size_t align)
{
	new_handler_t handler;
	void *p = NULL;

	if (READ_ONCE(whose_new) == REPLACED) {
		if (form->aligned)
			return form->array ?
				       cxx_new_array_aligned(size, align) :
				       cxx_new_aligned(size, align);
		return form->array ? cxx_new_array(size) : cxx_new(size);
	}
	while (!p && (handler = ashlar_get_new_handler())) {
		handler();
		p = aligned_alloc(align, size);
	}
	return p;
}

static noinline void *nothrow_slow(size_t size, size_t align, const void *tag,
				   struct form *form)
{
	void *(*aligned)(size_t size, size_t align, const void *tag);
	void *(*plain)(size_t size, const void *tag);
	void *function;

	ashlar_cxx_prepare();
	if (READ_ONCE(whose_new) == UNKNOWN)
		WRITE_ONCE(whose_new,
			   ashlar_new_is_replaced() ? REPLACED : OURS);

	if (READ_ONCE(whose_new) == OURS) {
		void *p = aligned_alloc(align, size);

		if (likely(p) || !ashlar_get_new_handler())
			return p;
	}

	function = ashlar_cxx_function(&form->in_library, form->symbol);
	if (!function)
		return without_library(form, size, align);
	aligned = function;
	plain = function;
	return form->aligned ? aligned(size, align, tag) : plain(size, tag);
}

static __always_inline void *nothrow(size_t size, size_t align, const void *tag,
				     struct form *form)
{
	void *p = NULL;

	if (likely(READ_ONCE(whose_new) == OURS))
		p = alloc_aligned_from_bin(size, align);
	return p ?: nothrow_slow(size, align, tag, form);
}

void *cxx_new_nothrow(size_t size, const void *tag)
{
	static struct form form = { .symbol = "_ZnwmRKSt9nothrow_t" };

	return nothrow(size, MIN_ALIGN, tag, &form);
}

void *cxx_new_array_nothrow(size_t size, const void *tag)
{
	static struct form form = {
		.symbol = "_ZnamRKSt9nothrow_t",
		.array = true,
	};

	return nothrow(size, MIN_ALIGN, tag, &form);
}

void *cxx_new_aligned_nothrow(size_t size, size_t align, const void *tag)
{
	static struct form form = {
		.symbol = "_ZnwmSt11align_val_tRKSt9nothrow_t",
		.aligned = true,
	};

	return nothrow(size, align, tag, &form);
}

void *cxx_new_array_aligned_nothrow(size_t size, size_t align, const void *tag)
{
	static struct form form = {
		.symbol = "_ZnamSt11align_val_tRKSt9nothrow_t",
		.array = true,
		.aligned = true,
	};

	return nothrow(size, align, tag, &form);
}
