// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Checks the heap's invariants, by walking every free list that may be walked.
 * A CPU's bins and the slabs that they own stand still under its local lock,
 * and shared slabs under their pool's lock. Remote lists only grow at the head,
 * so reading the head once is enough.
 */
#include <linux/smp.h>

#include <core/alloc/cache.h>
#include <core/cpu/heap.h>
#include <core/cpu/refill.h>
#include <core/slab/poison.h>
#include <core/slab/remote.h>
#include "verify.h"

#if ASHLAR_SHADOWED

struct audit {
	bool at_rest;
	bool failed;
	struct pool *pool;
	/* These count the objects of that pool. */
	long nr_free;
	long nr_live;
};

static bool require(struct audit *audit, bool holds, const char *fault,
		    const void *address)
{
	if (!holds && !audit->failed) {
		audit->failed = true;
		ashlar_home_misuse(fault, address);
	}
	return !audit->failed;
}

#define REQUIRE(audit, holds, fault, address) \
	require(audit, holds, "heap check: " fault, address)

/*
 * Checks one free object, which has to be in the slab @expected unless that is
 * NULL.
 */
static bool audit_object(struct audit *audit, struct link *link,
			 const struct ashlar_slab *expected)
{
	const struct ashlar_slab *slab = slab_of(link);
	const struct pool *pool = audit->pool;

	if (!REQUIRE(audit,
		     slab && slab->pool == pool && slab == (expected ?: slab),
		     "object on the wrong free list", link) ||
	    !REQUIRE(audit, !((u32)((void *)link - slab->base) % pool->stride),
		     "free list points into an object", link))
		return false;
	if (!link_verify(link) ||
	    !ashlar_poison_verify(pool, (void *)link - pool->link_offset))
		audit->failed = true;
	return !audit->failed;
}

/* Returns the length of a list, and its last object in *@last. */
static long audit_list(struct audit *audit, struct link *link,
		       const struct ashlar_slab *expected, struct link **last)
{
	long length = 0;

	for (; link != LIST_END && audit_object(audit, link, expected);
	     link = link_next(link)) {
		*last = link;
		if (!REQUIRE(audit,
			     ++length <=
				     atomic_long_read(&audit->pool->capacity),
			     "free list runs in a circle", link))
			break;
	}
	audit->nr_free += length;
	return length;
}

static void audit_slab(struct audit *audit, const struct ashlar_slab *slab,
		       const struct bin *owner)
{
	union remote remote = remote_read(slab);
	void *base = slab->base;
	struct link *last = NULL;
	long local, listed;

	if (!REQUIRE(audit, slab->pool == audit->pool,
		     "damaged slab descriptor", slab))
		return;
	REQUIRE(audit,
		slab->owner == owner && remote.state != SLAB_FULL &&
			(remote.state == SLAB_OWNED) == !!owner,
		"slab's state does not match its list", base);
	for (size_t offset = 0; offset < slab_span(slab); offset += PAGE_SIZE)
		REQUIRE(audit,
			!slab_has_page(slab, offset) ||
				slab_of(base - slab->pool->link_offset +
					offset) == slab,
			"page does not point to its slab", base + offset);

	local = audit_list(audit, link_at(base, slab->first_free), slab, &last);
	REQUIRE(audit, !local || last == link_at(base, slab->last_free),
		"slab has lost the end of its list", base);
	REQUIRE(audit, local + slab_count_lost(slab) == slab->nr_free,
		"slab miscounts its free objects", base);

	listed = audit_list(audit, link_at(base, remote.head), slab, &last);
	REQUIRE(audit, remote.count == listed + (owner ? 0 : slab->nr_free),
		"slab miscounts its remote frees", base);
	REQUIRE(audit, listed + local, "listed slab has no free object", base);
	REQUIRE(audit,
		owner || (remote.count == slab->capacity) ==
				 (remote.state == SLAB_DEAD),
		"shared slab is empty and stays", base);
}

static void audit_bin(struct audit *audit, const struct bin *bin)
{
	const struct ashlar_slab *slab;
	unsigned int pages = 0;
	struct link *last;

	if (!bin || !bin->pool ||
	    !REQUIRE(audit, bin->pool == audit->pool, "bin of another pool",
		     bin))
		return;
	audit_list(audit, bin->head, NULL, &last);
	list_for_each_entry(slab, &bin->owned, list) {
		audit_slab(audit, slab, bin);
		pages += slab_size(slab) / PAGE_SIZE;
	}
	REQUIRE(audit, pages == bin->owned_pages, "bin miscounts its slabs",
		bin);
	audit->nr_live += ashlar_bin_live(bin);
}

static void audit_heaps(struct list_head *heaps, struct heap *own,
			void *context)
{
	struct audit *audit = context;
	struct pool *pool = audit->pool;
	const struct ashlar_slab *slab;
	struct heap *heap;

	audit->nr_free = 0;
	audit->nr_live = atomic_long_read(&pool->unbinned);
	list_for_each_entry(heap, heaps, list)
		if (audit->at_rest || heap == own)
			audit_bin(audit, pool_is_cache(pool) ?
						 heap_cache_bin(heap, pool) :
						 &heap->bins[pool->id]);

	spin_lock(&pool->lock);
	list_for_each_entry(slab, &pool->shared, list)
		audit_slab(audit, slab, NULL);
	list_for_each_entry(slab, &pool->sparse, list)
		audit_slab(audit, slab, NULL);
	spin_unlock(&pool->lock);

	/* Full slabs are on no list, and show only in this sum. */
	REQUIRE(audit,
		!audit->at_rest || audit->nr_free + audit->nr_live ==
					   atomic_long_read(&pool->capacity),
		"objects are lost or listed twice in the pool", pool);
}

static void audit_pool(struct pool *pool, size_t object_size, void *context)
{
	struct audit *audit = context;

	audit->pool = pool;
	ashlar_heaps_inspect(audit_heaps, audit);
}

static void audit_pools(struct audit *audit)
{
	unsigned int index = 0;

	for (unsigned int id = 0; id < NR_CLASSES; id++)
		audit_pool(&ashlar_class_pools[id],
			   ashlar_class_pools[id].stride, audit);
	while (ashlar_cache_visit_next(&index, audit_pool, audit))
		;
}

static void audit_this_cpu(void *failed)
{
	struct audit audit = { .at_rest = false };

	audit_pools(&audit);
	if (audit.failed)
		WRITE_ONCE(*(bool *)failed, true);
}

bool ashlar_verify_heap(bool at_rest)
{
	struct audit audit = { .at_rest = at_rest };

	if (ashlar_init())
		return true;
	if (at_rest)
		audit_pools(&audit);
	else
		on_each_cpu(audit_this_cpu, &audit.failed, true);
	return !audit.failed;
}

#endif /* ASHLAR_SHADOWED */
