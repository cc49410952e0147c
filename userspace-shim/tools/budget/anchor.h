/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Keeps the kernel from hanging up on a build whose shell exits while a job is held. */
#ifndef ASHLAR_TOOLS_BUDGET_ANCHOR_H
#define ASHLAR_TOOLS_BUDGET_ANCHOR_H

#include <sys/types.h>

/* Returns the id of the process that anchors our group, or 0 if there is none. */
pid_t anchor_start(void);
void anchor_end(pid_t anchor);

#endif /* ASHLAR_TOOLS_BUDGET_ANCHOR_H */
