/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The resident set of the whole process. Any thread may call these, with no lock. */
#ifndef ASHLAR_STATS_RESIDENT_H
#define ASHLAR_STATS_RESIDENT_H

#include "../format/stats-format.h"

struct resident_set {
	size_t peak, rss, anonymous;
};

struct resident_set resident_ask_kernel(void);

/* Asks the kernel, and writes its answer to @file. */
void resident_read(struct stats_file *file);

/* The same if a reading is due. */
void resident_update(struct stats_file *file);

/* Notes the size of gcc's collected heap. */
void resident_set_collected(size_t bytes);

/* The bytes in Ashlar's heap and in gcc's, touched or not. */
size_t resident_heaps(void);

/* For the child of a fork. */
void resident_forget(void);

#endif /* ASHLAR_STATS_RESIDENT_H */
