// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The kernel's side of core/base/home.h. */
#include <linux/bug.h>
#include <linux/kmemleak.h>
#include <linux/llist.h>
#include <linux/mm.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include <core/base/home.h>
#include <core/base/pages.h>
#include <core/base/shadow.h>

#include "glue.h"

#ifdef ASHLAR_HAS_PLAIN_FLAGS
unsigned long ashlar_plain_alloc_flag __read_mostly;
unsigned long ashlar_plain_free_flag __read_mostly;
#endif

void __init ashlar_home_init(void)
{
#ifdef ASHLAR_HAS_PLAIN_FLAGS
	/* Such a guest has to ask its hypervisor to mask interrupts. */
	if (boot_cpu_has(X86_FEATURE_XENPV))
		return;
	ashlar_plain_alloc_flag = want_init_on_alloc(0) ? 0 : X86_EFLAGS_IF;
	ashlar_plain_free_flag = want_init_on_free() ? 0 : X86_EFLAGS_IF;
#endif
}

void *ashlar_home_fail(int error)
{
	return NULL;
}

void ashlar_home_misuse(const char *mistake, const void *address)
{
	WARN(1, pr_fmt("%s at %p\n"), mistake, address);
}

/* Each flag is logged once, and so is an NMI. */
void ashlar_warn_gfp(gfp_t flags)
{
	static atomic_t reported;
	unsigned int bits = (__force unsigned int)flags;

	if (flags == __GFP_ACCOUNT)
		ashlar_warn_uncharged();
	else if (!flags)
		pr_warn_once("refusing to allocate in an NMI\n");
	else if (bits & ~atomic_fetch_or(bits, &reported))
		pr_warn("refusing %pGg, which Ashlar does not serve\n", &flags);
}

static void do_nothing(void *unused)
{
}

/* The interrupt of ashlar_home_sync_cpu() is a barrier itself. */
bool ashlar_home_fence_cpus(void)
{
	return true;
}

/* The local lock keeps interrupts off, so one that gets through proves it. */
bool ashlar_home_sync_cpu(unsigned int cpu)
{
	return !smp_call_function_single(cpu, do_nothing, NULL, true);
}

/* Modules can neither claim a given page nor remap a vmalloc area. */
void *ashlar_home_resize(void *block, size_t old_size, size_t new_size,
			 gfp_t gfp)
{
	return NULL;
}

void *ashlar_home_map(size_t size, bool shared, gfp_t gfp)
{
	bool may_sleep = gfpflags_allow_blocking(gfp);
	void *start = NULL;

	if (shared)
		return NULL;
	gfp = (gfp & ~GFP_HINTS) | __GFP_ZERO;
	if (size <= PAGE_SIZE << MAX_PAGE_ORDER)
		start = alloc_pages_exact_nid(NUMA_NO_NODE, size,
					      may_sleep ? gfp_try(gfp) : gfp);
	/* It is never a leak itself, but may hold the only pointer to a block. */
	if (start)
		kmemleak_alloc(start, size, 0, gfp);
	else if (may_sleep)
		start = __vmalloc(size, gfp_for_vmalloc(gfp));
	return start;
}

/* vfree() may sleep, so areas wait for a worker, linked by their first word. */
static LLIST_HEAD(to_unmap);

static void unmap_areas(struct work_struct *work)
{
	struct llist_node *area, *next;

	llist_for_each_safe(area, next, llist_del_all(&to_unmap))
		vfree(area);
}

static DECLARE_WORK(unmap_work, unmap_areas);

void ashlar_home_vfree(void *start, size_t size)
{
	ashlar_shadow(start, size, ASHLAR_ACCESS_FREED);
	ashlar_shadow(start, sizeof(struct llist_node), ASHLAR_ACCESS_OPEN);
	llist_add(start, &to_unmap);
	schedule_work(&unmap_work);
}

/* @keep_mapping is for shared mappings, and so never set. */
void ashlar_home_unmap(void *start, size_t size, bool keep_mapping)
{
	if (is_vmalloc_addr(start)) {
		ashlar_home_vfree(start, size);
	} else {
		kmemleak_free(start);
		free_pages_exact(start, size);
	}
}

size_t ashlar_home_reclaim(size_t freed)
{
	flush_work(&unmap_work);
	return freed;
}

void ashlar_home_exit(void)
{
	flush_work(&unmap_work);
}

/* Ashlar keeps no free pages in the kernel. */
void ashlar_home_footprint(struct ashlar_stats *stats)
{
}

bool ashlar_is_limited __read_mostly;

void ashlar_home_limit(size_t bytes)
{
	WRITE_ONCE(ashlar_is_limited, bytes);
}
