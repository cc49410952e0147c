/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Guards the calls that hand a block to the kernel to free, to size or to charge,
 * which works only with SLUB's. Such a call fails the build. Where the compiler
 * cannot tell, the call warns and fails when it meets a block of Ashlar's.
 */
#ifndef ASHLAR_SLAB_HANDOVER_H
#define ASHLAR_SLAB_HANDOVER_H

#include <linux/bug.h>

#include "slab-calls.h"

#ifdef ASHLAR_STAY_ON_SLUB
static inline void ashlar_needs_slub(void)
{
}
#else
void ashlar_needs_slub(void) __compiletime_error(
	"the kernel needs a block of SLUB's here: compile the file with -DASHLAR_STAY_ON_SLUB");
#endif

static __always_inline bool ashlar_kernel_may_take(const void *p, bool takes)
{
	if (__builtin_constant_p(takes) && takes)
		ashlar_needs_slub();
	return !takes ||
	       !WARN_ONCE(ashlar_owns(p),
			  "ashlar: the kernel needs a block of SLUB's here\n");
}

/* <linux/skbuff.h> is too large to force on every file, so these are declared here. */
struct sk_buff;
struct sk_buff *slab_build_skb(void *data);
struct sk_buff *build_skb_around(struct sk_buff *skb, void *data,
				 unsigned int frag_size);

/* A @frag_size of 0 says that the buffer is from kmalloc(). */
#define ASHLAR_GUARD_SKB(name)                                        \
	struct sk_buff *name(void *data, unsigned int frag_size);     \
	static __always_inline struct sk_buff *ashlar_##name(         \
		void *data, unsigned int frag_size)                   \
	{                                                             \
		bool safe = ashlar_kernel_may_take(data, !frag_size); \
		return safe ? name(data, frag_size) : NULL;           \
	}

ASHLAR_GUARD_SKB(build_skb)
ASHLAR_GUARD_SKB(__build_skb)
ASHLAR_GUARD_SKB(napi_build_skb)

static __always_inline struct sk_buff *
ashlar_build_skb_around(struct sk_buff *skb, void *data, unsigned int frag_size)
{
	if (!ashlar_kernel_may_take(data, !frag_size))
		return NULL;
	return build_skb_around(skb, data, frag_size);
}

static __always_inline struct sk_buff *ashlar_slab_build_skb(void *data)
{
	return ashlar_kernel_may_take(data, true) ? slab_build_skb(data) : NULL;
}

#define build_skb ashlar_build_skb
#define __build_skb ashlar___build_skb
#define napi_build_skb ashlar_napi_build_skb
#define build_skb_around ashlar_build_skb_around
#define slab_build_skb ashlar_slab_build_skb

#define kmem_cache_charge(p, gfp)                             \
	({                                                    \
		void *ashlar_block = (p);                     \
		ashlar_kernel_may_take(ashlar_block, true) && \
			kmem_cache_charge(ashlar_block, gfp); \
	})

#endif /* ASHLAR_SLAB_HANDOVER_H */
