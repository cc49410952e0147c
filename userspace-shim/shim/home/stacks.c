// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The sampler's part of the seam. */
#include <core/base/home.h>
#include <linux/compiler.h>

#include "stacks.h"

const struct stacks_ops *stacks_ops;
__thread void *ashlar_malloc_caller;

int ashlar_home_stack_trace(u64 *frames, unsigned int max)
{
	/* An unwinder may allocate. */
	static __thread bool tracing;
	int depth;

	if (!stacks_ops) {
		frames[0] = (unsigned long)__builtin_return_address(0);
		return 1;
	}
	if (READ_ONCE(tracing))
		return -1;
	WRITE_ONCE(tracing, true);
	depth = stacks_ops->trace(frames, max);
	WRITE_ONCE(tracing, false);
	return depth;
}

size_t ashlar_home_stacks_grow(size_t size)
{
	return stacks_ops ? stacks_ops->grow(size) : size;
}
