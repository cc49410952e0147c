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

/* Takes *@spare, or an empty piece, to describe a run that leaves a rest. */
static struct ashlar_slab *cut_run(struct scratch *scratch,
				   struct ashlar_slab **fit, size_t size,
				   struct ashlar_slab **spare)
{
	struct ashlar_slab *piece = *fit, *run = *spare, **empty;

	if (piece->size == size)
		return unlist(scratch, fit);
	empty = smallest(scratch);
	if (!run && (*empty)->size)
		return NULL;
	*spare = NULL;
	run = run ?: unlist(scratch, empty);
	run->start = piece->start;
	run->size = size;
	run->origin = piece->origin;
	cut_front(piece, size);
	return run;
}

/* Returns whether there is a fit. *@run stays NULL if that needs a descriptor. */
static bool take(struct scratch *scratch, size_t size, size_t align,
		 struct ashlar_slab **spare, struct ashlar_slab **run)
{
	struct ashlar_slab **fit = best_fit(scratch, size, align);

	*run = fit ? cut_run(scratch, fit, size, spare) : NULL;
	if (*run) {
		(*run)->base = (*run)->start;
		count_run(scratch, 1, size);
	}
	return fit;
}

static noinline struct ashlar_slab *take_described(size_t size, size_t align,
						   gfp_t gfp)
{
	struct ashlar_slab *run = NULL, *spare = ashlar_descriptor_alloc(gfp);
	LIST_HEAD(discarded);
	unsigned long flags;

	if (!spare)
		return NULL;
	take(&heap_lock(&flags, &discarded)->scratch, size, align, &spare,
	     &run);
	if (spare)
		list_add(&spare->list, &discarded);
	heap_unlock(flags, &discarded);
	return run;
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
	struct ashlar_slab *run, *spare = NULL;
	struct scratch *scratch;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;
	bool fits;

	/* Clearing would make a sparse table resident, so it must be small and brief. */
	if (is_table && size > SPARE_BYTES)
		return NULL;
	heap = heap_lock(&flags, &discarded);
	scratch = &heap->scratch;
	fits = take(scratch, size, align, &spare, &run);
	/* Their pages may be what a round's first request needs. */
	if (!fits && scratch->frees)
		scratch_drain(scratch, &discarded);
	if (heap != NO_HEAP) {
		*serial = ++scratch->serial;
		scratch->last_size = is_table ? 0 : size;
		scratch->wanted = scratch->largest;
		scratch->frees = 0;
	}
	heap_unlock(flags, &discarded);

	if (fits && !run)
		run = take_described(size, align, gfp & ~ASHLAR_HOME_GROWS);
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
	       size <= 2 * scratch->wanted + SPARE_BYTES;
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

static bool is_buffer(const struct scratch *scratch,
		      const struct ashlar_slab *run)
{
	return scratch->frees < NR_SCRATCH &&
	       ((u16)(scratch->serial - run->serial) < NR_SCRATCH ||
		run->size == scratch->last_size);
}

/* Returns whether @run is worth keeping. */
static bool note_free(struct scratch *scratch, const struct ashlar_slab *run,
		      struct list_head *discarded)
{
	if (is_buffer(scratch, run)) {
		scratch->frees++;
		scratch->largest = max_t(u32, scratch->largest, run->size);
	} else {
		scratch_drain(scratch, discarded);
		scratch->largest = 0;
		scratch->wanted = 0;
	}
	return run->size <= scratch->wanted;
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
