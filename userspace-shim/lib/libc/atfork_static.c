// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Our fork handlers must be registered before any constructor can register its own. */
#include <features.h>

#include "../../shim/kernel/sched/cpu.h"

/* musl has no array that runs before the libraries' constructors. */
#ifdef __GLIBC__
#define EARLIEST ".preinit_array"
#else
#define EARLIEST ".init_array.00000"
#endif

static void (*watch_first)(void)
	__attribute__((used, section(EARLIEST))) = ashlar_watch_forks_first;
