// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The one file in which the tracepoints are defined. */
#define CREATE_TRACE_POINTS
#include <trace/events/ashlar.h>
