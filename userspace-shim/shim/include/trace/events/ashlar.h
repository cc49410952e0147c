/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* User space has no tracepoints. */
#ifndef ASHLAR_SHIM_TRACE_EVENTS_ASHLAR_H
#define ASHLAR_SHIM_TRACE_EVENTS_ASHLAR_H

#define trace_ashlar_slab_create(name, start, size) ((void)0)
#define trace_ashlar_slab_destroy(name, start, size) ((void)0)
#define trace_ashlar_large_alloc(start, size) ((void)0)
#define trace_ashlar_large_free(start, size) ((void)0)
#define trace_ashlar_trim(bytes) ((void)0)

#endif /* ASHLAR_SHIM_TRACE_EVENTS_ASHLAR_H */
