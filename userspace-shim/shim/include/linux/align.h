/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Rounds numbers and pointers to a power of two. */
#ifndef ASHLAR_SHIM_LINUX_ALIGN_H
#define ASHLAR_SHIM_LINUX_ALIGN_H

#define ALIGN_DOWN(x, align) ((x) & -(typeof(x))(align))
#define ALIGN(x, align) ALIGN_DOWN((x) + ((typeof(x))(align) - 1), align)
#define IS_ALIGNED(x, align) (!((x) & ((typeof(x))(align) - 1)))
#define PTR_ALIGN(p, align) ((typeof(p))ALIGN((unsigned long)(p), align))
#define PTR_ALIGN_DOWN(p, align) \
	((typeof(p))ALIGN_DOWN((unsigned long)(p), align))

#endif /* ASHLAR_SHIM_LINUX_ALIGN_H */
