// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Sparse blocks that keep growing in size never line up with the last ones, so
 * reusing their pages would make all of them resident, and calloc() would have to
 * read them all. So if the largest block freed so far was sparse, a larger one
 * starts clean. A wrong guess costs what glibc pays, which maps such a size anew.
 */
#include <linux/compiler.h>

#include "prefault.h"
#include "sparse.h"
#include "vmalloc.h"

static size_t largest;
static bool was_sparse;

void sparse_observe(void *start, size_t size)
{
	if (size < MIN_MAPPING || size <= READ_ONCE(largest))
		return;
	WRITE_ONCE(largest, size);
	WRITE_ONCE(was_sparse, prefault_is_sparse(start, size));
}

bool sparse_expected(size_t size)
{
	return READ_ONCE(was_sparse) && size > READ_ONCE(largest);
}
