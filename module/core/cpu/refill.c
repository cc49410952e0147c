// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Refills a bin from slabs when it is empty, and flushes it to them when it is
 * full.
 */
#include "ownership.h"
#include "refill.h"

unsigned int ashlar_nr_heaps __read_mostly;

void ashlar_bin_init(struct bin *bin, struct pool *pool)
{
	*bin = (struct bin){ .head = LIST_END, .pool = pool };
	INIT_LIST_HEAD(&bin->owned);
}

/* Changes the room of @bin without changing its count of live objects. */
static void bin_set_room(struct bin *bin, unsigned int room)
{
	bin->balance += (long)bin->room - room;
	bin->room = room;
}

/*
 * Returns bin_live() for a caller on any CPU. It is exact only while the bin is
 * unused.
 */
__no_kcsan long ashlar_bin_live(const struct bin *bin)
{
	return bin_live(bin);
}

/*
 * Takes an object, refilling @bin if it is empty. Returns NULL if a new slab is
 * needed.
 */
struct link *ashlar_bin_alloc(struct bin *bin)
{
	if (!link_verify(bin->head)) {
		bin->head = ashlar_slab_take(bin);
		bin_set_room(bin, bin->pool->bin_room);
	}
	return bin_pop(bin);
}

/*
 * Returns all objects in @bin to their slabs. Neighbours on the list that share
 * a slab go back as one chain.
 */
static void bin_flush(struct bin *bin, struct list_head *discarded)
{
	struct link *link = bin->head;

	bin->head = LIST_END;
	while (link_verify(link)) {
		struct ashlar_slab *slab = slab_of(link);
		struct chain chain = { .first = link };
		/*
		 * A slab's holes may hold other slabs, so its span proves
		 * nothing if it has any.
		 */
		size_t span = READ_ONCE(slab->holes) ? 0 : slab_span(slab);

		do {
			chain.last = link;
			chain.count++;
			link = link_next(link);
		} while ((unsigned long)link - (unsigned long)slab->base <
				 span &&
			 link_is_sealed(link));
		/*
		 * The next object has left the cache by now, and the cmpxchg
		 * that follows would hold up its load.
		 */
		prefetchw(link);
		ashlar_slab_put(bin, slab, &chain, discarded);
	}
}

/*
 * Returns the room for a bin that has been flushed. A consumer uses its bin
 * only to free in batches, so all consumers together get about the room of two
 * bins.
 */
static unsigned int room_after_flush(const struct bin *bin)
{
	unsigned int parts = 1;

	if (bin_live(bin) <= 0)
		parts = clamp(READ_ONCE(ashlar_nr_heaps) / 2, 1U,
			      (u32)MIN_OBJECTS);
	return bin->pool->bin_room / parts;
}

/* Frees an object to @bin, which is flushed first if it is full. */
void ashlar_bin_free(struct bin *bin, struct link *link,
		     struct list_head *discarded)
{
	if (!bin->room) {
		bin_flush(bin, discarded);
		bin_set_room(bin, room_after_flush(bin));
	}
	bin_push(bin, link);
}

/*
 * Frees a chain to @bin if that has room for all of it, or else straight to
 * @slab.
 */
void ashlar_bin_free_chain(struct bin *bin, struct ashlar_slab *slab,
			   const struct chain *chain,
			   struct list_head *discarded)
{
	if (chain->count > bin->room) {
		bin->balance -= chain->count;
		ashlar_slab_put(bin, slab, chain, discarded);
		return;
	}
	link_set(chain->last, bin->head);
	bin->head = chain->first;
	bin->room -= chain->count;
}

/* Leaves the bin with no object and no slab. */
void ashlar_bin_drain(struct bin *bin, struct list_head *discarded)
{
	if (bin->head == LIST_END && !bin->owned_pages)
		return;
	bin_flush(bin, discarded);
	ashlar_slabs_disown(bin, false, discarded);
}

/*
 * Frees the slabs that only this bin keeps from being freed. A bin that has
 * handed out more than it has taken back since its last refill is in use, and
 * keeps its objects.
 */
void ashlar_bin_prune(struct bin *bin, struct list_head *discarded)
{
	if (bin->room < bin->pool->bin_room) {
		bin_flush(bin, discarded);
		bin_set_room(bin, room_after_flush(bin));
	}
	ashlar_slabs_disown(bin, true, discarded);
}

/*
 * Drains @bin, and moves its count of live objects to the pool. It must be set
 * up again before its next use.
 */
void ashlar_bin_destroy(struct bin *bin, struct list_head *discarded)
{
	long live = ashlar_bin_live(bin);

	ashlar_bin_drain(bin, discarded);
	if (live)
		atomic_long_add(live, &bin->pool->unbinned);
	*bin = (struct bin)EMPTY_BIN;
}
