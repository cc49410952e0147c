// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The calls of <ashlar/slab.h> that take a block of either allocator. */
#include <linux/irq_work.h>
#include <linux/llist.h>

#include <core/alloc/fastpath.h>
#include <core/alloc/large.h>
#include <core/alloc/redzone.h>

#include "glue.h"

bool ashlar_owns(const void *p)
{
	if (likely(!is_vmalloc_addr(p)))
		return slab_of(p);
	return (is_vmalloc_addr)(p) && ashlar_vmalloc_find(p);
}

size_t ashlar_ksize(const void *p)
{
	return ashlar_owns(p) ? ashlar_size(p) : ksize(p);
}

static noinline void kfree_slow(const void *p)
{
	if (ZERO_OR_NULL_PTR(p))
		return;
	if (ashlar_owns(p))
		free_block(p);
	else
		kfree(p);
}

void ashlar_kfree(const void *p)
{
	if (unlikely(!free_is_plain() || !__free_to_bin(p, true)))
		kfree_slow(p);
}

void ashlar_kfree_sensitive(const void *p)
{
	if (!ashlar_owns(p))
		return kfree_sensitive(p);
	memzero_explicit((void *)p, ashlar_size(p));
	ashlar_kfree(p);
}

/* Blocks that were freed where no lock may be taken, linked by their first word. */
static LLIST_HEAD(deferred);

static void free_deferred(struct irq_work *work)
{
	struct llist_node *block, *next;

	llist_for_each_safe(block, next, llist_del_all(&deferred))
		ashlar_free(block);
}

static DEFINE_IRQ_WORK(deferred_work, free_deferred);

/* For kfree_nolock(), so also in an NMI. Returns false if the block is the kernel's. */
bool ashlar_kfree_later(const void *p)
{
	struct llist_node *block = (struct llist_node *)p;

	if (is_vmalloc_addr(p) || !slab_of(p))
		return false;
	/* Under KASAN, the link must not land in the red zone of a tiny block. */
	if (ASHLAR_SHADOWED && ashlar_size(p) < sizeof(*block) &&
	    ashlar_redzone_check(slab_of(p), p))
		ashlar_redzone_set(block, sizeof(*block));
	if (llist_add(block, &deferred))
		irq_work_queue(&deferred_work);
	return true;
}

void ashlar_kfree_flush(void)
{
	irq_work_sync(&deferred_work);
}
