/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The module's own forms of kernel functions, and of the core's optional hooks.
 * Kbuild includes this file ahead of the core, which keeps to the usual names.
 */
#ifndef ASHLAR_KERNEL_INLINE_H
#define ASHLAR_KERNEL_INLINE_H

#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sched/mm.h>

#include "tuning.h"

/*
 * To the core, all that lies outside the direct map is a vmalloc area. NULL or
 * a pointer into a module is thus sought among the vmalloc blocks, and is never
 * taken for a page. (is_vmalloc_addr)(p) is still the kernel's.
 */
#if defined(CONFIG_X86_64) && !defined(CONFIG_UML) && \
	!defined(CONFIG_DEBUG_VIRTUAL)
static __always_inline bool outside_direct_map(const void *p)
{
	unsigned long offset;

	return unlikely(p >= high_memory) ||
	       unlikely(__builtin_sub_overflow((unsigned long)p, PAGE_OFFSET,
					       &offset));
}

#undef virt_to_page
#define virt_to_page(p) pfn_to_page(PHYS_PFN((unsigned long)(p) - PAGE_OFFSET))
#else
#define outside_direct_map(p) (!virt_addr_valid((void *)(p)))
#endif
#define is_vmalloc_addr(p) outside_direct_map(p)

/*
 * SLUB and the page cache use ->private too. Ashlar's pages are on no list, so
 * they can be told by an ->lru that points into this module.
 */
extern struct list_head ashlar_page_mark;

static __always_inline void *page_descriptor(const struct page *page)
{
	if (page->lru.prev != &ashlar_page_mark)
		return NULL;
	/* Spares the caller its own test. */
	if (!page_private(page))
		__builtin_unreachable();
	return (void *)page_private(page);
}

#define page_descriptor page_descriptor

static inline void set_page_descriptor(struct page *page, void *descriptor)
{
	set_page_private(page, (unsigned long)descriptor);
	page->lru.prev = descriptor ? &ashlar_page_mark : NULL;
}

/* See pages.c. */
void *ashlar_alloc_exact(int node, size_t size, gfp_t gfp);
void ashlar_free_exact(void *start, size_t size);
#undef alloc_pages_exact_nid
#define alloc_pages_exact_nid ashlar_alloc_exact
#define free_pages_exact ashlar_free_exact

/*
 * Besides its check, this is a voluntary preemption point. The page allocator
 * has one too, so only an allocation that needs no page goes without.
 */
#if !defined(CONFIG_DEBUG_ATOMIC_SLEEP) && !defined(CONFIG_LOCKDEP)
#define might_alloc(gfp) ((void)(gfp))
#endif

/*
 * A caller whose interrupts are on is in no NMI, and has no flags to restore.
 * These two are that flag, or 0 if no call is plain: see ashlar_home_init().
 */
#if defined(CONFIG_X86_64) && !defined(CONFIG_UML) && \
	!defined(CONFIG_TRACE_IRQFLAGS) && !defined(CONFIG_DEBUG_LOCK_ALLOC)
extern unsigned long ashlar_plain_alloc_flag, ashlar_plain_free_flag;

#define alloc_is_plain() (native_save_fl() & ashlar_plain_alloc_flag)
#define free_is_plain() (native_save_fl() & ashlar_plain_free_flag)
#define local_lock_plain(lock, flags) ((flags) = 0, native_irq_disable())
#define local_unlock_plain(lock, flags) native_irq_enable()
#define ASHLAR_HAS_PLAIN_FLAGS
#endif

#ifndef CONFIG_KCSAN
#define this_cpu_read_locked(variable, flags) raw_cpu_read(variable)
#endif

void ashlar_warn_gfp(gfp_t flags);
#define ashlar_home_warn_gfp ashlar_warn_gfp

extern bool ashlar_is_limited;

/*
 * A whole order of pages, as kmalloc() takes, costs a third as much
 * to get and free as a part of one. But a limit is not to be spent on rounding,
 * nor is a red zone to double its block.
 */
static inline size_t ashlar_buddy_size(size_t size)
{
	if (IS_ENABLED(CONFIG_KASAN) || READ_ONCE(ashlar_is_limited))
		return size;
	return roundup_pow_of_two(size);
}

#define alloc_pages_size_roundup ashlar_buddy_size

/* Interrupts are off in the slow paths, and NMIs are refused. */
static inline bool ashlar_home_reentered(void)
{
	return false;
}

static inline bool ashlar_home_wants_heap(void)
{
	return true;
}

/* debugfs reads the figures when it is asked. */
static inline void ashlar_home_publish(void)
{
}

#endif /* ASHLAR_KERNEL_INLINE_H */
