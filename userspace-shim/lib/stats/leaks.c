// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A debug build's last words: what is wrong with the heap, and what is left. */
#include <ashlar/stats.h>
#include <core/report/verify.h>

#include "../../shim/kernel/os/os.h"

#ifdef CONFIG_ASHLAR_DEBUG

static void report_leak(const struct ashlar_usage *usage, void *unused)
{
	if (usage->kind == ASHLAR_USAGE_ARENA)
		os_warn("left at exit: arena %s, %zu bytes", usage->name,
			usage->used);
	else if (!usage->objects)
		return;
	else if (usage->kind == ASHLAR_USAGE_CLASS)
		os_warn("left at exit: %zu of size class %zu, %zu bytes",
			usage->objects, usage->object_size, usage->used);
	else if (usage->kind == ASHLAR_USAGE_CACHE)
		os_warn("left at exit: %zu of cache %s, %zu bytes",
			usage->objects, usage->name, usage->used);
	else
		os_warn("left at exit: %zu large, %zu bytes", usage->objects,
			usage->used);
}

/* 101 runs after the program's own destructors. */
static __attribute__((destructor(101))) void report_at_exit(void)
{
	if (ashlar_home_reentered())
		return;
	ashlar_verify_heap(false);
	ashlar_for_each_usage(report_leak, NULL);
}

#endif /* CONFIG_ASHLAR_DEBUG */
