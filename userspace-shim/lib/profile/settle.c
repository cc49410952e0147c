// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Writing the finished profile. Everything in the file after its last pinned
 * part is replaced, in one step, by what should stay of it, the idle siblings
 * and this module's profile. With nothing pinned, the result is the file that
 * the stock runtime would have written.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "live.h"
#include "module.h"

struct settlement {
	const struct profile_name *name;
	const struct lease *lease;
	bool record;
	size_t from; /* where the file starts to change */
	struct buffer parts; /* what it holds from there on */
	struct buffer merged; /* the slots of the siblings in @parts */
};

static bool is_sound(const struct store *store)
{
	return ashlar_store_is_sound(store, ashlar_module_version());
}

static bool is_leased(const struct lease *lease, const struct store *store,
		      const struct raw_part *part)
{
	return lease->held && lease->device == store->device &&
	       lease->inode == store->inode && lease->start == part->start &&
	       raw_is_paged(part);
}

/* Whether @part can go, because it is empty or its counts are in memory. */
static bool consume(struct settlement *s, const struct store *store,
		    const struct raw_part *part)
{
	return raw_is_cover(part) || is_leased(s->lease, store, part) ||
	       (raw_is_paged(part) && ashlar_raw_is_blank(part)) ||
	       (s->record && s->name->merges && ashlar_module_absorb(part));
}

static void keep(struct settlement *s, const struct raw_part *part)
{
	/* One that is still paged can be used again, if it stays aligned. */
	if (raw_is_paged(part))
		ashlar_raw_copy(&s->parts, part, getpagesize(), s->from);
	else
		buffer_add(&s->parts, part->file + part->start,
			   part->end - part->start);
}

static void gather_target(struct settlement *s, const struct store *store)
{
	struct raw_part part = {};
	size_t movable = 0;

	while (store_next(store, &part))
		if (raw_is_paged(&part) &&
		    ashlar_store_is_pinned(store, part.start))
			movable = part.end;

	/* Parts ahead of the first one to go stay where they are. */
	s->from = store->size;
	part = (struct raw_part){};
	while (store_next(store, &part)) {
		if (part.start < movable)
			continue;
		if (!consume(s, store, &part)) {
			if (s->from < part.start)
				keep(s, &part);
		} else if (s->from > part.start) {
			s->from = part.start;
		}
	}
}

static void gather_siblings(struct settlement *s, unsigned int target)
{
	unsigned int last = s->lease->slot > target ? s->lease->slot : target;

	for (unsigned int slot = target + 1; slot <= last + STORE_SLOT_GAP;
	     slot++) {
		struct raw_part part = {};
		struct store store;

		if (ashlar_store_open_sibling(&store, s->name->path, slot, 0))
			continue;
		if (slot > last)
			last = slot;
		if (ashlar_store_is_idle(&store) && is_sound(&store)) {
			while (store_next(&store, &part))
				if (!consume(s, &store, &part))
					keep(s, &part);
			buffer_add(&s->merged, &slot, sizeof(slot));
		}
		ashlar_store_close(&store);
	}
}

/* Empties the leased part where other pins have kept it in its file. */
static void blank_lease(const struct lease *lease, const struct store *store,
			size_t before)
{
	struct raw_part part = {};

	while (ashlar_raw_next(store->bytes, before, &part) > 0)
		if (is_leased(lease, store, &part))
			ashlar_raw_blank(&part);
}

/* Until this is done, the counts just written are in the files twice. */
static void drop_originals(struct settlement *s, const struct store *target,
			   unsigned int target_slot)
{
	const unsigned int *slots = (const void *)s->merged.bytes;
	struct store store;

	for (size_t i = 0; i < s->merged.size / sizeof(*slots); i++)
		ashlar_store_remove_sibling(s->name->path, slots[i]);
	if (!s->lease->held)
		return;
	if (s->lease->slot == target_slot) {
		blank_lease(s->lease, target, s->from);
	} else if (!ashlar_store_open_sibling(&store, s->name->path,
					      s->lease->slot, 0)) {
		blank_lease(s->lease, &store, store.size);
		ashlar_store_close(&store);
	}
}

/* Whether the counts are in a sibling that can no longer be opened. */
static bool lease_is_stranded(const struct settlement *s,
			      const struct store *target)
{
	struct store store;
	int error;

	if (!s->lease->held || !s->lease->slot)
		return false;
	error = ashlar_store_open_sibling(&store, s->name->path, s->lease->slot,
					  0);
	if (!error)
		ashlar_store_close(&store);
	/* After chroot(), a file that seems to be gone is still there. */
	return error && (error != -ENOENT || target->spare);
}

static int settle_in(struct settlement *s, struct store *target,
		     unsigned int slot)
{
	int error = s->lease->held ? ashlar_module_unmap() : 0;

	if (error)
		return error;
	if (s->record && lease_is_stranded(s, target))
		ashlar_module_blank();
	gather_target(s, target);
	gather_siblings(s, slot);
	if (s->record)
		ashlar_module_image(&s->parts, true);
	if (s->merged.failed)
		return -ENOMEM;
	error = ashlar_store_commit(target, s->from, &s->parts);
	if (error)
		return error;
	drop_originals(s, target, slot);
	ashlar_store_pack(target, s->from, &s->parts);
	return 0;
}

/*
 * Without slot 0 there is no edit lock, so only a new sibling is safe to
 * write. A pin keeps others out of it until it is whole. Counts that are in a
 * file stay there, and readers add the two up.
 */
static int write_new_sibling(const char *path, struct lease *lease)
{
	struct buffer image = {};
	unsigned int slot = 0;
	struct store store;
	int error;

	do {
		error = ashlar_store_open_sibling(&store, path, ++slot,
						  O_CREAT | O_EXCL);
	} while (error == -EEXIST);
	if (error)
		return error;
	error = ashlar_store_pin(&store, 0);
	if (!error && lease->held) {
		error = ashlar_module_unmap();
		if (!error)
			ashlar_module_blank();
	}
	if (!error) {
		ashlar_module_image(&image, true);
		error = ashlar_store_commit(&store, store.end, &image);
	}
	buffer_free(&image);
	ashlar_store_close(&store);
	if (!error)
		*lease = (struct lease){};
	return error;
}

int ashlar_live_settle(const struct profile_name *name, struct lease *lease,
		       bool record)
{
	struct settlement s = { .name = name,
				.lease = lease,
				.record = record };
	struct store first, sibling;
	unsigned int slot = 0;
	bool done;
	int error;

	error = ashlar_store_lock(&first, name->path);
	if (record && (error == -EACCES || error == -EPERM))
		return write_new_sibling(name->path, lease);
	if (error)
		return error;
	error = ashlar_store_load(&first, name->exposed);
	done = error || is_sound(&first);
	if (done && !error)
		error = settle_in(&s, &first, 0);
	while (!done) {
		error = ashlar_store_open_sibling(&sibling, name->path, ++slot,
						  O_CREAT);
		if (error)
			break;
		done = is_sound(&sibling);
		if (done)
			error = settle_in(&s, &sibling, slot);
		ashlar_store_close(&sibling);
	}
	ashlar_store_close(&first);
	buffer_free(&s.parts);
	buffer_free(&s.merged);
	if (error)
		return error;
	*lease = (struct lease){};
	return slot;
}
