/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Counts the bytes of pages that Ashlar holds, and keeps them within the user's
 * limit. Pages are charged before they are asked for, and the charge is settled
 * once they have come or been refused. Nothing here takes a lock.
 */
#ifndef ASHLAR_CORE_LIMIT_H
#define ASHLAR_CORE_LIMIT_H

#include <linux/gfp.h>

#include "home.h"

/*
 * Charges @bytes. Returns false, and charges nothing, if they would pass the
 * limit.
 */
bool ashlar_charge(size_t bytes);
/*
 * Ends a charge: the bytes are now held, unless @memory is NULL. Returns
 * @memory.
 */
void *ashlar_settle(size_t bytes, void *memory);
/* Notes that @bytes which were held have been given back. */
void ashlar_uncharge(size_t bytes);
/* Charges @bytes even if they pass the limit. */
void ashlar_overcharge(size_t bytes);

/* Charges @bytes for a request, which may pass the limit only with __GFP_NOFAIL. */
static inline bool ashlar_charge_gfp(size_t bytes, gfp_t gfp)
{
	if (gfp & __GFP_ACCOUNT)
		ashlar_home_warn_gfp(__GFP_ACCOUNT);
	if (likely(!(gfp & __GFP_NOFAIL)))
		return ashlar_charge(bytes);
	ashlar_overcharge(bytes);
	return true;
}

size_t ashlar_bytes_held(void);
size_t ashlar_bytes_peak(void);

/* Returns the limit if it has refused the latest charge, or else 0. */
size_t ashlar_refusing_limit(void);

/* Sets the limit, where 0 means none, and returns the old one. */
size_t ashlar_set_limit(size_t bytes);

/* Reads a size as people type it: 4096, 512M, 2g, 1GiB, "1.5 GB". */
int ashlar_parse_size(const char *text, size_t *bytes);

#endif /* ASHLAR_CORE_LIMIT_H */
