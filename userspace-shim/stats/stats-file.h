/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing a statistics file. Nothing here allocates. */
#ifndef ASHLAR_STATS_STATS_FILE_H
#define ASHLAR_STATS_STATS_FILE_H

#include "../format/stats-format.h"

/*
 * Makes @directory if need be, and puts its absolute name in @absolute, which
 * has PATH_MAX bytes. Returns 0 or a negative errno.
 */
int stats_directory_prepare(const char *directory, char *absolute);

/* Creates and maps this process's file. Returns 0 or a negative errno. */
int stats_file_create(const char *directory, struct stats_file **file);

/*
 * Writes the totals and a new table, for one caller at a time. Returns the
 * bytes held in the table of the peak.
 */
size_t stats_file_update(struct stats_file *file);

/* May be called by many threads at once. */
static inline void stats_file_set_held(struct stats_file *file, uint64_t held,
				       uint64_t peak)
{
	uint64_t old = __atomic_load_n(&file->totals.peak, __ATOMIC_RELAXED);

	while (old < peak &&
	       !__atomic_compare_exchange_n(&file->totals.peak, &old, peak, 1,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
	__atomic_store_n(&file->totals.held, held, __ATOMIC_RELAXED);
}

#endif /* ASHLAR_STATS_STATS_FILE_H */
