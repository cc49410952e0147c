/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Ashlar is written against Linux 6.12. Kbuild includes this file ahead of every
 * other, to bridge the differences from 6.1 to 7.2.
 */
#ifndef ASHLAR_KERNEL_COMPAT_H
#define ASHLAR_KERNEL_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/version.h>

/* The sampler keeps the frames on the stack, which is small here. */
#define MAX_STACK_DEPTH 32

#ifndef CONFIG_64BIT
#error "Ashlar needs a 64-bit kernel"
#endif

#ifdef CONFIG_PREEMPT_RT
#error "Ashlar takes its locks in interrupts, which PREEMPT_RT does not allow"
#endif

/* The largest order became inclusive in 6.4, and was renamed in 6.8. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define MAX_PAGE_ORDER (MAX_ORDER - 1)
#elif !defined(MAX_PAGE_ORDER)
#define MAX_PAGE_ORDER MAX_ORDER
#endif

/* Before 6.7 the caller owned a shrinker's memory, and registering could fail. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
static inline struct shrinker *shrinker_start(const struct shrinker *model,
					      const char *name)
{
	struct shrinker *shrinker = kmemdup(model, sizeof(*model), GFP_KERNEL);

	if (shrinker && register_shrinker(shrinker, "%s", name)) {
		kfree(shrinker);
		return NULL;
	}
	return shrinker;
}

static inline void shrinker_free(struct shrinker *shrinker)
{
	unregister_shrinker(shrinker);
	kfree(shrinker);
}
#else
static inline struct shrinker *shrinker_start(const struct shrinker *model,
					      const char *name)
{
	struct shrinker *shrinker = shrinker_alloc(0, "%s", name);

	if (shrinker) {
		shrinker->count_objects = model->count_objects;
		shrinker->scan_objects = model->scan_objects;
		shrinker->seeks = model->seeks;
		shrinker_register(shrinker);
	}
	return shrinker;
}
#endif

/* kvrealloc() lost an argument in 6.12. Later it and krealloc() gained two. */
#ifdef krealloc_node_align
#define kernel_krealloc krealloc_node_align
#define kernel_kvrealloc(p, old_size, size, align, gfp, node) \
	kvrealloc_node_align(p, size, align, gfp, node)
#define kernel_kvmalloc kvmalloc_node_align
#else
#define kernel_krealloc(p, size, align, gfp, node) krealloc(p, size, gfp)
#define kernel_kvmalloc(size, align, gfp, node) kvmalloc_node(size, gfp, node)
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define kernel_kvrealloc(p, old_size, size, align, gfp, node) \
	kvrealloc(p, old_size, size, gfp)
#else
#define kernel_kvrealloc(p, old_size, size, align, gfp, node) \
	kvrealloc(p, size, gfp)
#endif
#endif

/* It was renamed in 6.3. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define memcg_kmem_online memcg_kmem_enabled
#endif

/* Flags of a cache that ask nothing of Ashlar. One came in 6.5, one went in 6.9. */
#ifndef SLAB_NO_MERGE
#define SLAB_HINTS SLAB_MEM_SPREAD
#elif defined(SLAB_MEM_SPREAD)
#define SLAB_HINTS (SLAB_MEM_SPREAD | SLAB_NO_MERGE)
#else
#define SLAB_HINTS SLAB_NO_MERGE
#endif

/* For the tests: hrtimer_setup() came in 6.13, and hrtimer_init() then went. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hrtimer_setup(timer, callback, clock, mode) \
	({                                          \
		struct hrtimer *__timer = (timer);  \
		hrtimer_init(__timer, clock, mode); \
		__timer->function = (callback);     \
	})
#endif

/* A namespace's name became a string in 6.13. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define EXPORT_FOR_TESTS(symbol) EXPORT_SYMBOL_NS_GPL(symbol, ASHLAR_TESTS)
#else
#define EXPORT_FOR_TESTS(symbol) EXPORT_SYMBOL_NS_GPL(symbol, "ASHLAR_TESTS")
#endif

#endif /* ASHLAR_KERNEL_COMPAT_H */
