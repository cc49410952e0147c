// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finding the counters a part to live in, at start-up and after fork. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "live.h"
#include "module.h"

/* Returns the last slot that exists, or -EBUSY. */
static int last_idle_sibling(const char *path)
{
	unsigned int last = 0;

	for (unsigned int slot = 1; slot <= last + STORE_SLOT_GAP; slot++) {
		struct store sibling;
		bool idle;

		if (ashlar_store_open_sibling(&sibling, path, slot, 0))
			continue;
		idle = ashlar_store_is_idle(&sibling);
		ashlar_store_close(&sibling);
		if (!idle)
			return -EBUSY;
		last = slot;
	}
	return last;
}

void ashlar_live_start_afresh(const struct profile_name *name)
{
	static const struct buffer nothing;
	struct store store;
	int slot = -EBUSY;

	if (ashlar_store_lock(&store, name->path))
		return;
	if (ashlar_store_is_idle(&store))
		slot = last_idle_sibling(name->path);
	if (slot >= 0)
		ashlar_store_commit(&store, 0, &nothing);
	for (; slot > 0; slot--)
		ashlar_store_remove_sibling(name->path, slot);
	ashlar_store_close(&store);
}

/*
 * Finds a part that a killed process left and that can be used again, so
 * that a file does not grow with each kill. Its counts go to another such
 * part first: resetting this process's counters must not erase them.
 */
static bool recycle(struct store *store, const struct raw_part *image,
		    struct raw_part *part)
{
	size_t page_size = getpagesize();
	struct raw_part keeper = {};

	*part = (struct raw_part){};
	while (store_next(store, part)) {
		if (!raw_is_paged(part) ||
		    (part->counters | part->bitmap | part->rest) % page_size ||
		    ashlar_store_is_pinned(store, part->start) ||
		    !ashlar_raw_same_module(part, image))
			continue;
		if (ashlar_raw_is_blank(part))
			return true;
		if (keeper.file) {
			ashlar_raw_add(&keeper, part);
			ashlar_raw_blank(part);
			return true;
		}
		keeper = *part;
	}
	return false;
}

/* Appends a paged copy of @image. Only the offsets of @part are valid. */
static int add_part(struct store *store, const struct raw_part *image,
		    struct raw_part *part)
{
	size_t start = store->end;
	struct buffer paged = {};
	int error;

	ashlar_raw_copy(&paged, image, getpagesize(), start);
	error = ashlar_store_commit(store, start, &paged);
	if (!error) {
		*part = (struct raw_part){};
		ashlar_raw_next(paged.bytes, paged.size, part);
		part->start += start;
		part->counters += start;
		part->bitmap += start;
	}
	buffer_free(&paged);
	return error;
}

/* Returns -EBUSY if the next slot should be tried. */
static int move_in(struct store *store, const struct raw_part *image,
		   struct lease *lease)
{
	static const struct buffer nothing;
	struct raw_part part;
	int error = 0;

	if (store->spare ||
	    (!ashlar_store_is_idle(store) && !ashlar_store_is_ours(store)))
		return -EBUSY;
	if (!ashlar_store_is_sound(store, image->header.version))
		return -EBUSY;
	if (!recycle(store, image, &part))
		error = add_part(store, image, &part);
	if (error)
		return error;

	error = ashlar_store_pin(store, part.start) ?:
			ashlar_module_map(store->fd, &part);
	if (error) {
		ashlar_store_commit(store, store->size, &nothing);
		return error;
	}
	lease->held = true;
	lease->device = store->device;
	lease->inode = store->inode;
	lease->start = part.start;
	return 0;
}

static int find_slot(const struct profile_name *name,
		     const struct raw_part *image, struct lease *lease)
{
	struct store first, sibling;
	int error;

	error = ashlar_store_lock(&first, name->path);
	if (error)
		return error;
	lease->slot = 0;
	if (name->exposed)
		error = -EBUSY;
	else
		error = ashlar_store_load(&first, false) ?:
				move_in(&first, image, lease);
	while (error == -EBUSY) {
		error = ashlar_store_open_sibling(&sibling, name->path,
						  ++lease->slot, O_CREAT);
		if (error)
			break;
		error = move_in(&sibling, image, lease);
		ashlar_store_close(&sibling);
	}
	ashlar_store_close(&first);
	return error;
}

int ashlar_live_attach(const struct profile_name *name, struct lease *lease)
{
	struct raw_part part = {};
	struct buffer image = {};
	int error;

	ashlar_module_image(&image, false);
	if (image.failed)
		error = -ENOMEM;
	else if (ashlar_raw_next(image.bytes, image.size, &part) <= 0)
		error = -EPROTO;
	else
		error = find_slot(name, &part, lease);
	buffer_free(&image);
	ashlar_store_open_spare(name->path);
	return error;
}
