// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A loop that takes and frees scratch buffers would go to the page allocator
 * twice for each. So a heap keeps their runs, cuts the next buffers from them
 * whatever their sizes, and joins the pieces as they come back.
 *
 * A buffer is one of the heap's last few runs, or has the size of the last. It is
 * kept if one as large was freed in an earlier round. Freeing any other run ends
 * the loop: cutting long-lived blocks from the latest hole would fragment the heap.
 */
#include <linux/bitops.h>
#include <linux/string.h>

#include <core/cpu/heap.h>

#include "scratch.h"

/* A heap keeps twice its largest buffer, and this much for several small ones. */
#define SPARE_BYTES SZ_1M

static void count_run(struct scratch *scratch, long blocks, long bytes)
{
	scratch->balance.blocks += blocks;
	scratch->balance.bytes += bytes;
}

/* The smallest piece that will do, or NULL. */
static struct ashlar_slab **best_fit(struct scratch *scratch, size_t size,
				     size_t align)
{
	struct ashlar_slab **best = NULL;

	for (unsigned int i = 0; i < scratch->count; i++) {
		struct ashlar_slab *piece = scratch->pieces[i];

		if (piece->size >= size &&
		    IS_ALIGNED((unsigned long)piece->start, align) &&
		    (!best || piece->size < (*best)->size))
			best = &scratch->pieces[i];
	}
	return best;
}

static struct ashlar_slab *unlist(struct scratch *scratch,
				  struct ashlar_slab **slot)
{
	struct ashlar_slab *piece = *slot;

	*slot = scratch->pieces[--scratch->count];
	return piece;
}

static struct ashlar_slab **smallest(struct scratch *scratch)
{
	return best_fit(scratch, 0, 1);
}

/* Whether @second follows @first, and both came from one allocation of pages. */
static bool adjoins(const struct ashlar_slab *first,
		    const struct ashlar_slab *second)
{
	return first->start + first->size == second->start &&
	       first->origin == second->origin;
}

static void cut_front(struct ashlar_slab *piece, size_t size)
{
	piece->start += size;
	piece->size -= size;
}

/* @run is an unused descriptor. */
static struct ashlar_slab *cut_run(struct ashlar_slab *piece, size_t size,
				   struct ashlar_slab *run)
{
	run->start = piece->start;
	run->size = size;
	run->origin = piece->origin;
	cut_front(piece, size);
	return run;
}

/* Returns NULL if the rest would have no descriptor. */
static struct ashlar_slab *take(struct scratch *scratch,
				struct ashlar_slab **fit, size_t size)
{
	struct ashlar_slab *piece = *fit, *run;

	if (piece->size == size) {
		run = unlist(scratch, fit);
	} else {
		struct ashlar_slab **empty = smallest(scratch);

		if ((*empty)->size)
			return NULL;
		run = cut_run(piece, size, unlist(scratch, empty));
	}
	run->base = run->start;
	count_run(scratch, 1, size);
	return run;
}

/* Brings an empty piece. The task may be on another CPU by then. */
static noinline struct ashlar_slab *take_with_spare(size_t size, size_t align,
						    gfp_t gfp)
{
	struct ashlar_slab *run = NULL, *spare = ashlar_descriptor_alloc(gfp);
	struct ashlar_slab **fit = NULL;
	struct scratch *scratch;
	LIST_HEAD(discarded);
	unsigned long flags;

	if (!spare)
		return NULL;
	scratch = &heap_lock(&flags, &discarded)->scratch;
	if (scratch->count < ARRAY_SIZE(scratch->pieces))
		fit = best_fit(scratch, size, align);
	if (fit) {
		scratch->pieces[scratch->count++] = spare;
		run = take(scratch, fit, size);
	} else {
		list_add(&spare->list, &discarded);
	}
	heap_unlock(flags, &discarded);
	return run;
}

/*
 * A cut that stays strands the rest of its run, where the page allocator would
 * have filled a hole. So each one doubles the wait for the next.
 */
static void note_request(struct scratch *scratch, bool cuts)
{
	scratch->cuts_out = scratch->cuts_out << 1 | cuts;
	if (scratch->cuts_out & BIT(NR_SCRATCH)) {
		scratch->backoff = 2 * scratch->backoff + 1;
		scratch->wait = scratch->backoff;
	} else if (scratch->wait) {
		scratch->wait--;
	}
	scratch->serial++;
	scratch->wanted = scratch->largest;
	scratch->frees = 0;
}

static void hand_out(void *start, size_t size, gfp_t gfp)
{
	ashlar_shadow(start, size, ASHLAR_ACCESS_OPEN);
	if (gfp & __GFP_ZERO)
		memset(start, 0, size);
}

struct ashlar_slab *ashlar_scratch_take(size_t size, size_t align, gfp_t gfp,
					u16 *serial)
{
	bool is_table = gfp & __GFP_ZERO && ASHLAR_HOME_ZEROES_LAZILY;
	struct ashlar_slab *run = NULL, **fit;
	struct scratch *scratch;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;
	bool cuts;

	/* Clearing would make a sparse table resident, so it must be small and brief. */
	if (is_table && size > SPARE_BYTES)
		return NULL;
	heap = heap_lock(&flags, &discarded);
	scratch = &heap->scratch;
	fit = best_fit(scratch, size, align);
	cuts = fit && (*fit)->size > size && !scratch->wait;
	if (cuts || (fit && (*fit)->size == size))
		run = take(scratch, fit, size);
	else if (scratch->frees)
		/* Their pages may be what a round's first request needs. */
		scratch_drain(scratch, &discarded);
	if (heap != NO_HEAP) {
		note_request(scratch, cuts);
		scratch->last_pages = is_table ? 0 : size / PAGE_SIZE;
		*serial = scratch->serial;
	}
	heap_unlock(flags, &discarded);

	if (cuts && !run)
		run = take_with_spare(size, align, gfp & ~ASHLAR_HOME_GROWS);
	if (run)
		hand_out(run->start, size, gfp);
	return run;
}

bool ashlar_scratch_extend(struct ashlar_slab *run, size_t size, gfp_t gfp)
{
	struct scratch *scratch;
	LIST_HEAD(discarded);
	unsigned long flags;
	bool extended = false;

	scratch = &heap_lock(&flags, &discarded)->scratch;
	for (unsigned int i = 0; i < scratch->count && !extended; i++) {
		struct ashlar_slab *piece = scratch->pieces[i];

		extended = adjoins(run, piece) && piece->size >= size;
		if (extended) {
			cut_front(piece, size);
			count_run(scratch, 0, size);
		}
	}
	/* They may be in its way. */
	if (!extended)
		scratch_drain(scratch, &discarded);
	heap_unlock(flags, &discarded);
	if (extended)
		hand_out(run->start + run->size, size, gfp);
	return extended;
}

/* The pieces that @run absorbs stay as empty ones, for their descriptors. */
static void join(struct scratch *scratch, struct ashlar_slab *run)
{
	for (unsigned int i = 0; i < scratch->count; i++) {
		struct ashlar_slab *piece = scratch->pieces[i];

		if (!adjoins(run, piece) && !adjoins(piece, run))
			continue;
		run->start = min(run->start, piece->start);
		run->size += piece->size;
		piece->size = 0;
	}
}

static bool has_room(const struct scratch *scratch, size_t size)
{
	for (unsigned int i = 0; i < scratch->count; i++)
		size += scratch->pieces[i]->size;
	return scratch->count < ARRAY_SIZE(scratch->pieces) &&
	       size <= 2 * scratch->wanted * PAGE_SIZE + SPARE_BYTES;
}

static void keep(struct scratch *scratch, struct ashlar_slab *run,
		 struct list_head *discarded)
{
	count_run(scratch, -1, -run->size);
	join(scratch, run);
	while (scratch->count && !has_room(scratch, run->size))
		list_add(&unlist(scratch, smallest(scratch))->list, discarded);
	scratch->pieces[scratch->count++] = run;
}

/* Returns whether @run is worth keeping. */
static bool note_free(struct scratch *scratch, const struct ashlar_slab *run,
		      struct list_head *discarded)
{
	u16 age = scratch->serial - run->serial, pages = run->size / PAGE_SIZE;

	if (age < NR_SCRATCH)
		scratch->cuts_out &= ~BIT(age);
	if (scratch->frees < NR_SCRATCH &&
	    (age < NR_SCRATCH || pages == scratch->last_pages)) {
		scratch->frees++;
		scratch->largest = max(scratch->largest, pages);
	} else {
		scratch_drain(scratch, discarded);
		scratch->largest = 0;
		scratch->wanted = 0;
	}
	return pages <= scratch->wanted;
}

bool ashlar_scratch_keep(struct ashlar_slab *run)
{
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;
	bool kept;

	ashlar_shadow(run->start, run->size, ASHLAR_ACCESS_FREED);
	heap = heap_lock(&flags, &discarded);
	kept = heap != NO_HEAP && note_free(&heap->scratch, run, &discarded);
	if (kept)
		keep(&heap->scratch, run, &discarded);
	heap_unlock(flags, &discarded);
	if (heap == NO_HEAP && ashlar_home_wants_heap())
		ashlar_heap_extend(ashlar_class_pools, __GFP_NOWARN);
	return kept;
}
