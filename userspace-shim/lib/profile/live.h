/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A module's counters enter a profile's files, and leave them again. */
#ifndef ASHLAR_PROFILE_LIVE_H
#define ASHLAR_PROFILE_LIVE_H

#include <limits.h>

#include "store.h"

struct profile_name {
	char path[PATH_MAX];
	bool merges; /* it has "%m": runs add up into one part */
	/*
	 * It has neither "%m" nor "%p", so a program without this library empties
	 * the file as it starts. A mapping of that file would then raise SIGBUS.
	 */
	bool exposed;
};

/* The part that the counters are mapped from. */
struct lease {
	bool held;
	unsigned int slot;
	dev_t device;
	ino_t inode;
	size_t start;
};

/* Empties the files of @name, unless some process is counting in them. */
void ashlar_live_start_afresh(const struct profile_name *name);

/* Maps the counters from a part of @name or a sibling. Never calls malloc. */
int ashlar_live_attach(const struct profile_name *name, struct lease *lease);

/*
 * Gives up @lease if it is held, writes the module's whole profile if
 * @record, and merges every sibling that is no longer in use. Returns 0,
 * the sibling written to if slot 0 holds something else, or a negative errno.
 * If @lease->held is still set then, the files still have the counts.
 */
int ashlar_live_settle(const struct profile_name *name, struct lease *lease,
		       bool record);

#endif /* ASHLAR_PROFILE_LIVE_H */
