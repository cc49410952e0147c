// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Preloaded into real programs, to print their peak memory as they exit.
 * ru_maxrss will not do: it starts at the parent's.
 */
#include "status.h"

static void __attribute__((__destructor__)) print_peak(void)
{
	print_kib(STDERR_FILENO, "peak", status_kib("VmHWM:"));
	print_kib(STDERR_FILENO, "lazy", lazy_kib());
}
