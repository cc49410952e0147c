/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The count of bytes held, and the limit on it. All of it is lock-free. */
#ifndef ASHLAR_CORE_LIMIT_H
#define ASHLAR_CORE_LIMIT_H

#include <linux/gfp.h>

#include "home.h"

bool ashlar_charge(size_t bytes);
void *ashlar_settle(size_t bytes, void *memory);
void ashlar_uncharge(size_t bytes);
void ashlar_overcharge(size_t bytes);

/* ashlar_charge(), but __GFP_NOFAIL may pass the limit. */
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

/* 0 means no limit. Returns the old one. */
size_t ashlar_set_limit(size_t bytes);

/* Reads a size as people type it: 4096, 512M, 2g, 1GiB, "1.5 GB". */
int ashlar_parse_size(const char *text, size_t *bytes);

#endif /* ASHLAR_CORE_LIMIT_H */
