/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_LIBC_ENDS_H
#define ASHLAR_LIBC_ENDS_H

#include "../stats/process.h"

/* Makes a call that returns only if it has failed to execute a program. */
#define execute(call)                                  \
	({                                             \
		ashlar_stats_set_end(STATS_EXECUTED);  \
		int result = (call);                   \
		ashlar_stats_set_end(STATS_NOT_ENDED); \
		result;                                \
	})

#endif /* ASHLAR_LIBC_ENDS_H */
