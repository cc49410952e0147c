/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tracepoints, all on slow paths. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ashlar

#if !defined(ASHLAR_TRACE_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define ASHLAR_TRACE_EVENTS_H

#include <linux/tracepoint.h>

#include <ashlar/types.h>

/* clang-format off */
DECLARE_EVENT_CLASS(ashlar_slab,
	TP_PROTO(const char *name, const void *start, size_t size),
	TP_ARGS(name, start, size),
	TP_STRUCT__entry(
		__array(char, name, ASHLAR_NAME_MAX + 1)
		__field(const void *, start)
		__field(size_t, size)
	),
	TP_fast_assign(
		strscpy_pad(__entry->name, name, sizeof(__entry->name));
		__entry->start = start;
		__entry->size = size;
	),
	TP_printk("name=%s start=%p size=%zu",
		  __entry->name, __entry->start, __entry->size)
);

DEFINE_EVENT(ashlar_slab, ashlar_slab_create,
	TP_PROTO(const char *name, const void *start, size_t size),
	TP_ARGS(name, start, size)
);

DEFINE_EVENT(ashlar_slab, ashlar_slab_destroy,
	TP_PROTO(const char *name, const void *start, size_t size),
	TP_ARGS(name, start, size)
);

DECLARE_EVENT_CLASS(ashlar_large,
	TP_PROTO(const void *start, size_t size),
	TP_ARGS(start, size),
	TP_STRUCT__entry(
		__field(const void *, start)
		__field(size_t, size)
	),
	TP_fast_assign(
		__entry->start = start;
		__entry->size = size;
	),
	TP_printk("start=%p size=%zu", __entry->start, __entry->size)
);

DEFINE_EVENT(ashlar_large, ashlar_large_alloc,
	TP_PROTO(const void *start, size_t size),
	TP_ARGS(start, size)
);

DEFINE_EVENT(ashlar_large, ashlar_large_free,
	TP_PROTO(const void *start, size_t size),
	TP_ARGS(start, size)
);

TRACE_EVENT(ashlar_trim,
	TP_PROTO(size_t bytes),
	TP_ARGS(bytes),
	TP_STRUCT__entry(
		__field(size_t, bytes)
	),
	TP_fast_assign(
		__entry->bytes = bytes;
	),
	TP_printk("bytes=%zu", __entry->bytes)
);
/* clang-format on */

#endif /* ASHLAR_TRACE_EVENTS_H */

#include <trace/define_trace.h>
