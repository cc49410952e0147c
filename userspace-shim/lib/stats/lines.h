/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_STATS_LINES_H
#define ASHLAR_STATS_LINES_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Calls @fn with each line of a file that fits in @buffer, until it returns true.
 * Returns whether it did. Async-signal-safe, and no cancellation point.
 */
bool lines_search(const char *path, char *buffer, size_t size,
		  bool (*fn)(char *line, void *context), void *context);

#endif /* ASHLAR_STATS_LINES_H */
