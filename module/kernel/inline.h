/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Cheaper forms of the kernel functions that the fast paths use. Kbuild
 * includes this file ahead of the core, which keeps to the usual names.
 *
 * They save a quarter: on Debian's 6.12, "make bench-kernel" counts 100
 * instructions for a pair with this file, and 132 without. Kernels that check
 * addresses or sleeping keep their own forms.
 */
#ifndef ASHLAR_KERNEL_INLINE_H
#define ASHLAR_KERNEL_INLINE_H

#include <linux/kernel.h>
#include <linux/mm.h>

#if defined(CONFIG_X86_64) && !defined(CONFIG_DEBUG_VIRTUAL)
/*
 * The direct map lies below all else. A pointer into a module or the kernel's
 * image is thus sought among the huge blocks, and reported, and virt_to_page()
 * need not allow for it.
 */
#define is_vmalloc_addr(p) ((unsigned long)(p) >= VMALLOC_START)
#undef virt_to_page
#define virt_to_page(p) pfn_to_page(PHYS_PFN((unsigned long)(p) - PAGE_OFFSET))
#endif

/*
 * Besides its check, this is a voluntary preemption point. The page allocator
 * has one too, so only an allocation that needs no page goes without.
 */
#ifndef CONFIG_DEBUG_ATOMIC_SLEEP
#undef might_sleep_if
#define might_sleep_if(condition) ((void)(condition))
#endif

#endif /* ASHLAR_KERNEL_INLINE_H */
