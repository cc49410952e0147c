// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Loading and unloading. */
#include <linux/module.h>
#include <linux/rcupdate.h>

#include <ashlar/ashlar.h>
#include <core/base/limit.h>
#include <core/cpu/heap.h>

#include "glue.h"

/* The module loader does not relocate pointers in per-CPU initialisers. */
static void __init prepare_cpus(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct ashlar_cpu *state = per_cpu_ptr(&ashlar_cpu, cpu);

		local_lock_init(&state->lock);
		state->heap = NO_HEAP;
	}
}

static int __init ashlar_module_init(void)
{
	int error;

	prepare_cpus();
	ashlar_home_init();
	error = ashlar_init();
	if (error)
		return error;
	ashlar_kmalloc_init();
	error = ashlar_stacks_init() ?: ashlar_shrinker_init();
	if (error) {
		ashlar_stacks_exit();
		ashlar_exit();
		return error;
	}
	ashlar_debugfs_init();
	return 0;
}

/* When it is built in, this is ahead of file systems and drivers. */
subsys_initcall(ashlar_module_init);

static void report_leak(const struct ashlar_usage *usage, void *unused)
{
	if (usage->kind == ASHLAR_USAGE_ARENA)
		pr_err("arena %*pE: still in use, %zu bytes\n",
		       (int)strlen(usage->name), usage->name, usage->used);
	else if (usage->kind == ASHLAR_USAGE_CLASS && usage->objects)
		pr_err("%s-%zu: %zu still in use, %zu bytes\n", usage->name,
		       usage->object_size, usage->objects, usage->used);
	else if (usage->kind == ASHLAR_USAGE_CACHE || usage->objects)
		pr_err("%*pE: %zu still in use, %zu bytes\n",
		       (int)strlen(usage->name), usage->name, usage->objects,
		       usage->used);
}

/* Someone may still point at a leaked object, so its pages are left alone. */
static void __exit ashlar_module_exit(void)
{
	ashlar_debugfs_exit();
	ashlar_shrinker_exit();
	ashlar_kfree_flush();
	/* For kfree_rcu()'s objects here, and for the slabs that they empty below. */
	rcu_barrier();
	ashlar_nodes_exit();
	ashlar_for_each_usage(report_leak, NULL);
	ashlar_stacks_exit();
	ashlar_exit();
	rcu_barrier();
	ashlar_home_exit();
	if (ashlar_bytes_held())
		pr_err("leaving %zu bytes of pages in use\n",
		       ashlar_bytes_held());
}
module_exit(ashlar_module_exit);

MODULE_DESCRIPTION("A slab and arena allocator");
MODULE_LICENSE("Dual MIT/GPL");
