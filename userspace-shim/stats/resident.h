/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The resident set of the whole process. Any thread may call these, with no lock. */
#ifndef ASHLAR_STATS_RESIDENT_H
#define ASHLAR_STATS_RESIDENT_H

#include "../format/stats-format.h"

/* How far the figures may be behind when the process is killed. */
#define RESIDENT_LAG (4 << 20)

/* Whether the set could grow by more than that before the allocator's next call. */
enum resident_risk {
	RISK_NONE,
	RISK_STANDING,
	RISK_NEW,
};

enum resident_risk resident_read(struct stats_file *file);

/* The same, but cheaply if little can have changed besides the peak. */
enum resident_risk resident_look(struct stats_file *file);

/* The same if a look is due. */
enum resident_risk resident_update(struct stats_file *file);

/* Raises the peak alone, without opening a file. It may miss a small one. */
void resident_read_peak(struct stats_file *file);

/* The program has mapped @size bytes, and gcc's collector now has @collected. */
void resident_count_mapping(size_t size, size_t collected);

/* For the child of a fork. */
void resident_forget(void);

#endif /* ASHLAR_STATS_RESIDENT_H */
