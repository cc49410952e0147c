// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The list of arenas, and their way to the heap: home.h says who else has one. */
#include <ashlar/alloc.h>
#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/string.h>

#include <core/base/pages.h>
#include <core/sample/sample.h>

#include "internal.h"

/* Apart from the arena, because processes share arenas but not this list. */
struct arena_entry {
	struct list_head link;
	struct ashlar_arena *arena;
	unsigned long serial;
	/* How much of a shared arena the leak checker has been shown. */
	size_t shown;
	/* A descriptor for each sampled mapping. */
	struct list_head samples;
	char name[ASHLAR_NAME_MAX + 1];
};

/* Innermost. It also keeps a listed arena's chunks alive: see the sync. */
static DEFINE_SPINLOCK(arenas_lock);
static LIST_HEAD(arenas); /* by serial */
static unsigned long arenas_added, arenas_removed;
static size_t shared_arenas, shared_bytes;

void *ashlar_arena_host_alloc(size_t size, gfp_t gfp)
{
	return ashlar_alloc(size, gfp);
}

void ashlar_arena_host_free(void *start, size_t size)
{
	ashlar_free(start);
}

static void count_shared(const struct ashlar_arena *arena, long change)
{
	if (arena->kind == ARENA_SHARED) {
		shared_arenas += change;
		shared_bytes += change * arena->size;
	}
}

size_t ashlar_arena_host_shared(size_t *bytes)
{
	unsigned long flags;
	size_t count;

	spin_lock_irqsave(&arenas_lock, flags);
	count = shared_arenas;
	*bytes = shared_bytes;
	spin_unlock_irqrestore(&arenas_lock, flags);
	return count;
}

bool ashlar_arena_host_add(struct ashlar_arena *arena, const char *name)
{
	struct arena_entry *entry;
	unsigned long flags;

	entry = ashlar_alloc(sizeof(*entry), arena->gfp | ASHLAR_ZERO);
	if (!entry)
		return false;
	memcpy(entry->name, name, strnlen(name, ASHLAR_NAME_MAX));
	entry->arena = arena;
	INIT_LIST_HEAD(&entry->samples);
	arena->entry = entry;

	spin_lock_irqsave(&arenas_lock, flags);
	entry->serial = ++arenas_added;
	list_add_tail(&entry->link, &arenas);
	count_shared(arena, 1);
	spin_unlock_irqrestore(&arenas_lock, flags);
	return true;
}

/* In pieces that double: the checker would bring every page of it into being. */
static size_t piece_at(size_t offset)
{
	return offset ?: ARENA_UNIT;
}

void ashlar_arena_host_roots(struct ashlar_arena *arena, size_t size)
{
	size_t shown;

	while ((shown = READ_ONCE(arena->entry->shown)) < size) {
		if (cmpxchg(&arena->entry->shown, shown,
			    shown + piece_at(shown)) == shown)
			ashlar_home_roots((void *)arena + shown,
					  piece_at(shown), true);
	}
}

/* A signal handler that has interrupted the heap takes no sample, and no lock. */
void ashlar_arena_host_mapped(struct ashlar_arena *arena, void *start,
			      size_t size)
{
	struct ashlar_slab *sample;
	unsigned long flags;

	if (ashlar_home_reentered() || !sample_is_due(size))
		return;
	sample = ashlar_descriptor_alloc(gfp_try(arena->gfp));
	if (!sample)
		return;
	sample->start = start;
	ashlar_sample_take(sample, size);
	spin_lock_irqsave(&arenas_lock, flags);
	list_add(&sample->list, &arena->entry->samples);
	spin_unlock_irqrestore(&arenas_lock, flags);
}

void ashlar_arena_host_unmapped(struct ashlar_arena *arena, void *start,
				size_t size)
{
	struct ashlar_slab *sample, *next;
	unsigned long flags;
	LIST_HEAD(gone);

	if (likely(!ashlar_sampling.interval) || !arena->entry ||
	    ashlar_home_reentered())
		return;
	spin_lock_irqsave(&arenas_lock, flags);
	list_for_each_entry_safe(sample, next, &arena->entry->samples, list)
		if ((unsigned long)sample->start - (unsigned long)start < size)
			list_move(&sample->list, &gone);
	spin_unlock_irqrestore(&arenas_lock, flags);
	list_for_each_entry_safe(sample, next, &gone, list) {
		ashlar_sample_drop(sample);
		ashlar_descriptor_free(sample);
	}
}

void ashlar_arena_host_remove(struct ashlar_arena *arena)
{
	unsigned long flags;

	for (size_t at = 0; at < arena->entry->shown; at += piece_at(at))
		ashlar_home_roots((void *)arena + at, piece_at(at), false);
	ashlar_arena_host_unmapped(arena, NULL, SIZE_MAX);

	spin_lock_irqsave(&arenas_lock, flags);
	list_del(&arena->entry->link);
	arenas_removed++;
	count_shared(arena, -1);
	spin_unlock_irqrestore(&arenas_lock, flags);
	ashlar_free(arena->entry);
	/* Other processes go on using a shared arena, and their own entries. */
	if (arena->kind != ARENA_SHARED)
		arena->entry = NULL;
}

void ashlar_arena_host_sync(void)
{
	unsigned long flags;

	spin_lock_irqsave(&arenas_lock, flags);
	spin_unlock_irqrestore(&arenas_lock, flags);
}

/* Leaves out the arenas created meanwhile, so that @fn may create some. */
void ashlar_arenas_visit(arena_describe_fn describe, ashlar_usage_fn fn,
			 void *context)
{
	char name[ASHLAR_NAME_MAX + 1];
	struct ashlar_usage usage = { .name = name,
				      .kind = ASHLAR_USAGE_ARENA };
	unsigned long flags, removed, last, reported = 0;
	struct list_head *link = &arenas;
	struct arena_entry *entry;

	spin_lock_irqsave(&arenas_lock, flags);
	last = arenas_added;
	while ((link = link->next) != &arenas) {
		entry = list_entry(link, struct arena_entry, link);
		if (entry->serial > last)
			break;
		if (entry->serial <= reported)
			continue;
		reported = entry->serial;
		memcpy(name, entry->name, sizeof(name));
		describe(entry->arena, &usage);

		removed = arenas_removed;
		spin_unlock_irqrestore(&arenas_lock, flags);
		fn(&usage, context);
		spin_lock_irqsave(&arenas_lock, flags);
		/* The entry may be gone: find the place again. */
		if (removed != arenas_removed)
			link = &arenas;
	}
	spin_unlock_irqrestore(&arenas_lock, flags);
}
