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
 *   SHARED  No owner, on a list of the pool, for any bin to adopt. The count is
 *           of all free objects, so the free that completes it knows.
 *   DEAD    That free has happened, and its CPU is coming to unlist the slab.
 *
 *   OWNED  -> FULL    ashlar_slab_take()
 *   FULL   -> OWNED   put_remote()
 *   OWNED  -> SHARED  slab_share(), under the pool's lock
 *   SHARED -> OWNED   ashlar_slab_adopt(), under the pool's lock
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

static bool remote_replace(struct ashlar_slab *slab, union remote *old,
			   union remote new)
{
	return atomic_try_cmpxchg(&slab->remote, &old->word, new.word);
}

/*
 * Puts @slab on the list of @bin. It is new, or the caller has just made it
 * OWNED.
 */
void ashlar_slab_own(struct bin *bin, struct ashlar_slab *slab)
{
	WRITE_ONCE(slab->owner, bin);
	list_add(&slab->list, &bin->owned);
	bin->owned_pages += slab_size(slab) / PAGE_SIZE;
}

static void slab_unlist(struct bin *bin, struct ashlar_slab *slab)
{
	WRITE_ONCE(slab->owner, NULL);
	list_del(&slab->list);
	bin->owned_pages -= slab_size(slab) / PAGE_SIZE;
}

/*
 * Tells whether @freed more frees halve the live objects of @slab. Each time
 * they do, more of its pages may have come free, and the slab is listed as
 * sparse.
 */
static bool live_objects_halve(const struct ashlar_slab *slab,
			       unsigned int nr_free, unsigned int freed)
{
	unsigned int before = slab->capacity - nr_free, after = before - freed;

	return after && after <= slab->capacity / 2 &&
	       (before ^ after) > after && slab_span(slab) > PAGE_SIZE &&
	       !pool_is_cache(slab->pool);
}

/* Moves a shared slab to its pool's list of sparse slabs. Needs the pool's lock. */
static void list_as_sparse(struct ashlar_slab *slab)
{
	list_move(&slab->list, &slab->pool->sparse);
	if (!READ_ONCE(ashlar_any_sparse))
		WRITE_ONCE(ashlar_any_sparse, true);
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
		/*
		 * The slab goes last, to gather more frees before a CPU adopts
		 * it.
		 */
		list_add_tail(&slab->list, &pool->shared);
		if (!bin->shrinking &&
		    live_objects_halve(slab, 0, old.count + slab->nr_free))
			list_as_sparse(slab);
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

static bool slab_is_empty(const struct ashlar_slab *slab)
{
	return remote_read(slab).count + slab->nr_free == slab->capacity;
}

/* Gives up all slabs of @bin, or only the empty ones, which takes no lock. */
void ashlar_slabs_disown(struct bin *bin, bool empty_only,
			 struct list_head *discarded)
{
	struct ashlar_slab *slab, *next;

	list_for_each_entry_safe(slab, next, &bin->owned, list)
		if (!empty_only || slab_is_empty(slab))
			slab_share(bin, slab, discarded);
}

/* Makes a SHARED slab OWNED, unless its last object has just been freed. */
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

/*
 * Makes @bin own a slab from @list, which is one of its pool's. Returns it, or
 * NULL.
 */
struct ashlar_slab *ashlar_slab_adopt(struct bin *bin, struct list_head *list)
{
	struct ashlar_slab *slab, *adopted = NULL;
	struct pool *pool = bin->pool;
	unsigned long flags;

	if (list_empty(list))
		return NULL;
	spin_lock_irqsave(&pool->lock, flags);
	list_for_each_entry(slab, list, list) {
		if (try_adopt(slab)) {
			list_del(&slab->list);
			ashlar_slab_own(bin, slab);
			adopted = slab;
			break;
		}
	}
	spin_unlock_irqrestore(&pool->lock, flags);
	return adopted;
}

/*
 * Returns the local and remote lists of an owned slab as one, and leaves it in
 * @state.
 */
static struct link *take_lists(struct ashlar_slab *slab, enum slab_state state)
{
	union remote remote = { .state = state };
	void *base = slab->base;
	struct link *first = link_at(base, slab->first_free);
	struct link *last = link_at(base, slab->last_free);

	slab->first_free = 0;
	slab->nr_free = slab_count_lost(slab);
	remote.word = atomic_xchg(&slab->remote, remote.word);

	if (first == LIST_END)
		return link_at(base, remote.head);
	if (remote.head && link_verify(last))
		link_set(last, link_at(base, remote.head));
	return first;
}

/* Returns the free objects of a slab that the caller goes on owning. */
struct link *ashlar_slab_collect(struct ashlar_slab *slab)
{
	return take_lists(slab, SLAB_OWNED);
}

/*
 * Returns all free objects of one slab, or LIST_END if no slab has any. The
 * bin's own slabs come first, then shared ones, and sparse ones last, which so
 * get time to empty.
 */
struct link *ashlar_slab_take(struct bin *bin)
{
	struct ashlar_slab *slab;

	if (!bin->owned_pages && !ashlar_slab_adopt(bin, &bin->pool->shared) &&
	    !ashlar_slab_adopt(bin, &bin->pool->sparse))
		return LIST_END;
	slab = list_first_entry(&bin->owned, struct ashlar_slab, list);

	/* Once the slab is FULL another CPU may claim it, so let go first. */
	slab_unlist(bin, slab);
	return take_lists(slab, SLAB_FULL);
}

/*
 * Frees @chain into a slab that the caller does not own. If the slab was FULL,
 * this makes it OWNED instead and returns false, and the caller still has
 * @chain.
 */
static bool put_remote(struct ashlar_slab *slab, const struct chain *chain,
		       struct list_head *discarded)
{
	union remote old = remote_read(slab), new;
	struct pool *pool = slab->pool;
	unsigned long flags;

	/* This must come first, while the chain still keeps the slab alive. */
	if (old.state == SLAB_SHARED &&
	    live_objects_halve(slab, old.count, chain->count)) {
		spin_lock_irqsave(&pool->lock, flags);
		old = remote_read(slab);
		if (old.state == SLAB_SHARED)
			list_as_sparse(slab);
		spin_unlock_irqrestore(&pool->lock, flags);
	}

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

/*
 * Tells whether @bin may go on owning @slab. A consumer owns none, since it
 * would only keep them from other CPUs. An empty slab stays only if it is the
 * bin's last, since any size can use its pages.
 */
static bool may_own(const struct bin *bin, const struct ashlar_slab *slab)
{
	size_t owned = bin->owned_pages * PAGE_SIZE;

	return bin_live(bin) >= 0 && owned <= MAX_OWNED &&
	       (slab->nr_free < slab->capacity || owned == slab_size(slab));
}

/*
 * Frees @chain into its slab. A slab that is then given up empty goes on
 * @discarded.
 */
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

	if (!may_own(bin, slab))
		slab_share(bin, slab, discarded);
}
