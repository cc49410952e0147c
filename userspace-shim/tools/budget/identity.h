/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Telling which processes run the same program, and which do the same job. */
#ifndef ASHLAR_TOOLS_BUDGET_IDENTITY_H
#define ASHLAR_TOOLS_BUDGET_IDENTITY_H

#include "../watch/watch.h"
#include "policy.h"

/* The sizes of its program, from a tree of <search.h> whose nodes are to be freed. */
struct program_sizes *identity_program(void **tree,
				       const struct watched *process);

/* The same for this job in each build, also in a checkout with another @top. */
uint64_t identity_key(const struct watched *process, const char *top);

/* Whether it does nothing but start jobs, so that pausing it harms none. */
bool identity_is_build_tool(const struct watched *process);

/* A new string for users, such as "cc1plus for lib/parse.cc". */
char *identity_label(const struct watched *process);

#endif /* ASHLAR_TOOLS_BUDGET_IDENTITY_H */
