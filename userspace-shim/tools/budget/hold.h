/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Holding a process back, in such a way that it goes on when we die. */
#ifndef ASHLAR_TOOLS_BUDGET_HOLD_H
#define ASHLAR_TOOLS_BUDGET_HOLD_H

#include "../watch/watch.h"
#include "policy.h"

struct hold {
	bool active;
	int pipe[2];
};

/* Returns false if @process cannot be stopped, or not without harm. */
bool hold_start(struct hold *hold, const struct watched *process);

/* Stops it again, after someone else's SIGCONT. */
void hold_renew(const struct watched *process);

void hold_end(struct hold *hold, const struct watched *process);

/* What a process that uses little CPU time is doing at this moment. */
enum activity activity_of(pid_t pid);

#endif /* ASHLAR_TOOLS_BUDGET_HOLD_H */
