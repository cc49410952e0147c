/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Keeping a watched build inside a memory budget: --memory and --history. */
#ifndef ASHLAR_TOOLS_BUDGET_BUDGET_H
#define ASHLAR_TOOLS_BUDGET_BUDGET_H

#include "../watch/watch.h"

#define BUDGET_USAGE                                                                  \
	"      --memory SIZE   hold jobs back while the build would take more than\n" \
	"                      SIZE, such as 8G; \"auto\" goes by what is free\n"     \
	"      --history FILE  with --memory: remember each job's peak in FILE\n"

struct budget_options {
	uint64_t bytes; /* 0 if there is no budget */
	const char *history; /* or NULL */
};

/* The value of --memory. Dies if it makes no sense. */
uint64_t budget_parse(const char *text);

/* Dies if the options do not go together. */
void budget_check(const struct budget_options *options);

struct budget *budget_start(struct watch *watch,
			    const struct budget_options *options);

/* After watch_run(), which gave @status: reports, saves the history, and frees. */
void budget_finish(struct budget *budget, int status);

#endif /* ASHLAR_TOOLS_BUDGET_BUDGET_H */
