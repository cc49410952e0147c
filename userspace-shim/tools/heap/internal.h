/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the files of ashlar heap share. */
#ifndef ASHLAR_TOOLS_HEAP_INTERNAL_H
#define ASHLAR_TOOLS_HEAP_INTERNAL_H

#include "../stat/build.h"
#include "../watch/watch.h"

struct recorder;

/* recorder.c. Starts a new record in @directory, of all that @watch will see. */
struct recorder *recorder_start(struct watch *watch, const char *directory,
				char **command);
/* Completes and frees it. Returns the record's path, as a new string. */
char *recorder_finish(struct recorder *recorder, const struct watch *watch);

/* obstacle.c. Why a live @process that has sent to no @directory has no stacks. */
enum entry_obstacle find_obstacle(const struct watched *process,
				  const char *directory);

/* report.c. What fits a screen, from the record at @path, as a new string. */
char *report_on(const char *path, bool is_kept);

#endif /* ASHLAR_TOOLS_HEAP_INTERNAL_H */
