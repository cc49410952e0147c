/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The files behind one profile name. Slot 0 is the name itself, and the
 * others are its siblings.
 *
 * Three kinds of lock are used, each on one byte of a file:
 *
 * edit		On slot 0, held while any file of the name is read or changed.
 * pin		On the first byte of a part that some process has mapped. Such
 *		a part must not move.
 * tenant	Says which process holds a file's pins, so that the modules of
 *		one process share a file.
 *
 * They belong to the open file, which a mapping keeps alive. So a pin needs
 * no descriptor that the program could close, and ends exactly when the
 * mapping does: at exit, exec or SIGKILL.
 *
 * Slot 0 also has a spare descriptor, for a program that gives up the right to
 * open it. Children share that, so it holds no pin, and its edit lock is a
 * classic one, which belongs to the process.
 */
#ifndef ASHLAR_PROFILE_STORE_H
#define ASHLAR_PROFILE_STORE_H

#include <sys/types.h>

#include "raw.h"

/*
 * Siblings are found by trying their names, because listing a directory of
 * "%p" profiles in each process would take quadratic time. The search ends
 * after this many names in a row that are missing; a sibling beyond that is
 * still merged by its own process.
 */
#define STORE_SLOT_GAP 128

struct store {
	int fd;
	bool spare; /* @fd is the spare descriptor */
	dev_t device;
	ino_t inode;
	char *bytes; /* the file as it was opened or loaded */
	size_t size;
	size_t end; /* of the file now */
};

/* Steps to the next part; @part starts out as zeroes. */
static inline bool store_next(const struct store *store, struct raw_part *part)
{
	return ashlar_raw_next(store->bytes, store->size, part) > 0;
}

/* Opens slot 0, creating it if need be, and waits for the edit lock. */
int ashlar_store_lock(struct store *store, const char *name);
/* Fills in ->bytes of slot 0: with a @copy, or else with a shared mapping. */
int ashlar_store_load(struct store *store, bool copy);
/* @flags is 0, or has O_CREAT. */
int ashlar_store_open_sibling(struct store *store, const char *name,
			      unsigned int slot, int flags);
void ashlar_store_remove_sibling(const char *name, unsigned int slot);
void ashlar_store_close(struct store *store);

/* Opens the spare descriptor if it can, and closes it. */
void ashlar_store_open_spare(const char *name);
void ashlar_store_close_spare(void);

/* Whether the whole file is parts in the format of @version: LLVM reads no mix. */
bool ashlar_store_is_sound(const struct store *store, uint64_t version);

int ashlar_store_pin(struct store *store, size_t start);
bool ashlar_store_is_pinned(const struct store *store, size_t start);
bool ashlar_store_is_idle(const struct store *store);
bool ashlar_store_is_ours(const struct store *store);

/*
 * Replaces all from offset @from on with @parts, in two steps. A reader finds
 * the old contents until _commit() succeeds and the new ones after it,
 * wherever the process is killed; _pack() then drops the space between.
 * Neither leaves @store->bytes valid past @from.
 */
int ashlar_store_commit(struct store *store, size_t from,
			const struct buffer *parts);
void ashlar_store_pack(struct store *store, size_t from,
		       const struct buffer *parts);

#endif /* ASHLAR_PROFILE_STORE_H */
