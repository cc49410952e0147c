/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing a statistics file. Nothing here allocates. */
#ifndef ASHLAR_STATS_STATS_FILE_H
#define ASHLAR_STATS_STATS_FILE_H

#include <stdbool.h>

#include "../format/stats-format.h"

/*
 * Makes @directory if need be, and puts its absolute name in @absolute, which
 * has PATH_MAX bytes. Returns 0 or a negative errno.
 */
int stats_directory_prepare(const char *directory, char *absolute);

struct stats_name {
	char *directory;
	char file[32];
	int number; /* the N in that name, or -1 while there is no file */
};

/* Opens a file in the directory. Returns a descriptor or a negative errno. */
int stats_open_in(const struct stats_name *name, const char *file, int flags);

/* Puts the directory and the command in @text, and returns the bytes used. */
size_t stats_describe(char *text, size_t room);

/* Creates and maps this process's file, and fills in @name. 0 or a negative errno. */
int stats_file_create(struct stats_name *name, struct stats_file **file);

/* No descriptor stays open. Returns a new one, or a negative errno. */
int stats_file_reopen(const struct stats_file *file,
		      const struct stats_name *name);

/*
 * Writes the totals and a new table, for one caller at a time. Returns the
 * bytes held in the table of the peak.
 */
size_t stats_file_update(struct stats_file *file);

/* Many threads may call these at once. The first returns whether *@most rose. */
static inline bool stats_raise(uint64_t *most, uint64_t value)
{
	uint64_t old = __atomic_load_n(most, __ATOMIC_RELAXED);

	while (old < value)
		if (__atomic_compare_exchange_n(most, &old, value, true,
						__ATOMIC_RELAXED,
						__ATOMIC_RELAXED))
			return true;
	return false;
}

static inline void stats_file_set_held(struct stats_file *file, uint64_t held,
				       uint64_t peak)
{
	stats_raise(&file->totals.peak, peak);
	__atomic_store_n(&file->totals.held, held, __ATOMIC_RELAXED);
}

#endif /* ASHLAR_STATS_STATS_FILE_H */
