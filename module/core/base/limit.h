/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The count of bytes held, and the limit on it. All of it is lock-free. */
#ifndef ASHLAR_CORE_LIMIT_H
#define ASHLAR_CORE_LIMIT_H

#include <linux/types.h>

/* Returns false, and charges nothing, if that would pass the limit. */
bool ashlar_charge(size_t bytes);
void ashlar_uncharge(size_t bytes);

size_t budget_held(void);
size_t budget_peak(void);

/* 0 means no limit. Returns the old one. */
size_t budget_set_limit(size_t bytes);

/* Reads a size as people type it: 4096, 512M, 2g, 1GiB, "1.5 GB". */
int budget_parse_size(const char *text, size_t *bytes);

#endif /* ASHLAR_CORE_LIMIT_H */
