/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Minimum, maximum and their relatives, which evaluate each argument once. */
#ifndef ASHLAR_SHIM_LINUX_MINMAX_H
#define ASHLAR_SHIM_LINUX_MINMAX_H

#define __paste(a, b) a##b
#define __unique(name, id) __paste(name, id)

/* Each use gets variables of its own, so that uses can nest. */
#define __pick(op, x, y, id)                                                 \
	({                                                                   \
		__auto_type __unique(__x, id) = (x);                         \
		__auto_type __unique(__y, id) = (y);                         \
		__unique(__x, id) op __unique(__y, id) ? __unique(__x, id) : \
							 __unique(__y, id);  \
	})

#define min(x, y) __pick(<, x, y, __COUNTER__)
#define max(x, y) __pick(>, x, y, __COUNTER__)
#define clamp(x, low, high) min(max(x, low), high)
#define min3(a, b, c) min(min(a, b), c)
#define max3(a, b, c) max(max(a, b), c)
#define min_t(type, x, y) min((type)(x), (type)(y))
#define max_t(type, x, y) max((type)(x), (type)(y))
#define clamp_t(type, x, low, high) clamp((type)(x), (type)(low), (type)(high))

#define swap(a, b)                       \
	do {                             \
		__auto_type __was = (a); \
		(a) = (b);               \
		(b) = __was;             \
	} while (0)

#endif /* ASHLAR_SHIM_LINUX_MINMAX_H */
