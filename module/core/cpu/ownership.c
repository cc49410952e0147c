// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Who owns a slab, and how objects get back to it.
 *
 * A slab's free objects are on two lists. The local one belongs to the owning
 * bin, which uses plain stores. Anyone else pushes on the remote list with one
 * cmpxchg of ->remote, a word that holds its head, a count and the state:
 *
 *   OWNED   On a bin's list. The count is that of the remote list.
 *   FULL    No free object, no owner, on no list. The first free claims it.
 *   SHARED  No owner, on the pool's list, for any bin to adopt. The count is
 *           of all free objects, so the free that completes it knows.
 *   DEAD    That free has happened, and its CPU is coming to unlist the slab.
 *
 *   OWNED  -> FULL    ashlar_slab_take()
 *   FULL   -> OWNED   put_remote()
 *   OWNED  -> SHARED  slab_share(), under the pool's lock
 *   SHARED -> OWNED   slab_adopt(), under the pool's lock
 *   SHARED -> DEAD    put_remote()
 *
 * Whoever holds an object keeps its slab alive. After the cmpxchg that gives
 * the object up, only a CPU that made the slab OWNED or DEAD may touch it.
 *
 * The word and the ownerless full slab follow SLUB; the split into a local and
 * a remote list follows mimalloc; returning chains follows snmalloc.
 */
#include "ownership.h"
#include <core/slab/remote.h>

/* Bounds what an idle CPU keeps from the others, in slabs of each pool. */
#define MAX_OWNED 8

/* A bin with no more slabs than this keeps an empty one for its next refill. */
#define MAX_OWNED_EMPTY 2

static bool remote_replace(struct ashlar_slab *slab, union remote *old,
			   union remote new)
{
	return atomic_try_cmpxchg(&slab->remote, &old->word, new.word);
}

/* For a slab that is new, or that the caller has just made OWNED. */
void ashlar_slab_own(struct bin *bin, struct ashlar_slab *slab)
{
	WRITE_ONCE(slab->owner, bin);
	list_add(&slab->list, &bin->owned);
	bin->nr_owned++;
}

static void slab_unlist(struct bin *bin, struct ashlar_slab *slab)
{
	WRITE_ONCE(slab->owner, NULL);
	list_del(&slab->list);
	bin->nr_owned--;
}

/* Puts an owned slab on the pool's list, or discards it if it is empty. */
static void slab_share(struct bin *bin, struct ashlar_slab *slab,
		       struct list_head *discarded)
{
	union remote old = remote_read(slab), new;
	struct pool *pool = slab->pool;
	unsigned long flags;
	bool empty;

	slab_unlist(bin, slab);
	empty = old.count + slab->nr_free == slab->capacity;
	if (!empty) {
		spin_lock_irqsave(&pool->lock, flags);
		list_add(&slab->list, &pool->shared);
		do {
			new = old;
			new.count += slab->nr_free;
			new.state = SLAB_SHARED;
			empty = new.count == slab->capacity;
		} while (!remote_replace(slab, &old, new));
		if (empty)
			list_del(&slab->list);
		spin_unlock_irqrestore(&pool->lock, flags);
	}
	if (empty)
		ashlar_slab_discard(slab, discarded);
}

void ashlar_slabs_disown(struct bin *bin, struct list_head *discarded)
{
	struct ashlar_slab *slab, *next;

	list_for_each_entry_safe(slab, next, &bin->owned, list)
		slab_share(bin, slab, discarded);
}

static bool try_adopt(struct ashlar_slab *slab)
{
	union remote old = remote_read(slab), new;

	do {
		if (old.state == SLAB_DEAD)
			return false;
		new = old;
		new.count -= slab->nr_free;
		new.state = SLAB_OWNED;
	} while (!remote_replace(slab, &old, new));
	return true;
}

static bool slab_adopt(struct bin *bin)
{
	struct pool *pool = bin->pool;
	struct ashlar_slab *slab;
	unsigned long flags;

	if (list_empty(&pool->shared))
		return false;
	spin_lock_irqsave(&pool->lock, flags);
	list_for_each_entry(slab, &pool->shared, list) {
		if (try_adopt(slab)) {
			list_del(&slab->list);
			ashlar_slab_own(bin, slab);
			break;
		}
	}
	spin_unlock_irqrestore(&pool->lock, flags);
	return bin->nr_owned;
}

/* Returns both lists of one slab, or NULL if no slab has a free object. */
struct link *ashlar_slab_take(struct bin *bin)
{
	union remote remote, full = { .state = SLAB_FULL };
	struct link *first, *last;
	struct ashlar_slab *slab;
	void *base;

	if (!bin->nr_owned && !slab_adopt(bin))
		return NULL;
	slab = list_first_entry(&bin->owned, struct ashlar_slab, list);
	base = slab->base;
	first = link_at(base, slab->first_free);
	last = link_at(base, slab->last_free);
	slab->first_free = 0;
	slab->nr_free = 0;

	/* Once the slab is FULL another CPU may claim it, so let go first. */
	slab_unlist(bin, slab);
	remote.word = atomic_xchg(&slab->remote, full.word);

	if (!first)
		return link_at(base, remote.head);
	if (remote.head && link_verify(last))
		link_set(last, link_at(base, remote.head));
	return first;
}

/* Returns false if it claimed the slab, and the chain is still to be put. */
static bool put_remote(struct ashlar_slab *slab, const struct chain *chain,
		       struct list_head *discarded)
{
	union remote old = remote_read(slab), new;
	unsigned long flags;

	do {
		if (old.state == SLAB_FULL) {
			new = (union remote){ .state = SLAB_OWNED };
			continue;
		}
		link_set(chain->last, link_at(slab->base, old.head));
		new = old;
		new.head = place_of(slab->base, chain->first);
		new.count += chain->count;
		if (old.state == SLAB_SHARED && new.count == slab->capacity)
			new.state = SLAB_DEAD;
	} while (!remote_replace(slab, &old, new));

	if (new.state == SLAB_DEAD) {
		spin_lock_irqsave(&slab->pool->lock, flags);
		list_del(&slab->list);
		spin_unlock_irqrestore(&slab->pool->lock, flags);
		ashlar_slab_discard(slab, discarded);
	}
	return old.state != SLAB_FULL;
}

/* Slabs that this empties are added to @discarded. */
void ashlar_slab_put(struct bin *bin, struct ashlar_slab *slab,
		     const struct chain *chain, struct list_head *discarded)
{
	if (READ_ONCE(slab->owner) != bin) {
		if (put_remote(slab, chain, discarded))
			return;
		ashlar_slab_own(bin, slab);
	}

	link_set(chain->last, link_at(slab->base, slab->first_free));
	if (!slab->first_free)
		slab->last_free = place_of(slab->base, chain->last);
	slab->first_free = place_of(slab->base, chain->first);
	slab->nr_free += chain->count;

	if (bin->nr_owned > MAX_OWNED ||
	    (bin->nr_owned > MAX_OWNED_EMPTY &&
	     slab->nr_free + remote_read(slab).count == slab->capacity))
		slab_share(bin, slab, discarded);
}
