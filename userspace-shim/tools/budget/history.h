/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The peaks of jobs, kept in a file from one build to the next. */
#ifndef ASHLAR_TOOLS_BUDGET_HISTORY_H
#define ASHLAR_TOOLS_BUDGET_HISTORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct history;

/* It never fails: what cannot be read is not known. */
struct history *history_open(const char *path);

/* The peak of the job with this @key before this build, or 0. */
uint64_t history_peak(const struct history *history, uint64_t key);

/* What @count of those jobs take together, on average. */
uint64_t history_typical(const struct history *history, size_t count);

/* @label is for people who read the file. */
void history_note(struct history *history, uint64_t key, uint64_t peak,
		  const char *label);

/*
 * Merges this build's peaks into the file, and frees @history. Unless the build has
 * @succeeded, its jobs may have been cut short, so no peak is lowered.
 */
void history_close(struct history *history, bool succeeded);

#endif /* ASHLAR_TOOLS_BUDGET_HISTORY_H */
