// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Tells whether the kernel would charge a memory cgroup for __GFP_ACCOUNT. */
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>

#include "glue.h"

/* A wrong yes only sends a request to SLUB, so any set_active_memcg() is one. */
bool ashlar_has_cgroup_to_charge(void)
{
#ifdef CONFIG_MEMCG
	bool in_root;

	if (!memcg_kmem_online())
		return false;
	if (!in_task())
		return this_cpu_read(int_active_memcg);
	rcu_read_lock();
	in_root = !task_css(current, memory_cgrp_id)->parent;
	rcu_read_unlock();
	return !in_root || current->active_memcg;
#else
	return false;
#endif
}

/* <ashlar/slab.h> leaves such a request to SLUB, so this is for the other calls. */
void ashlar_warn_uncharged(void)
{
	if (ashlar_has_cgroup_to_charge())
		pr_warn_once(
			"__GFP_ACCOUNT charges no cgroup; use kmalloc() with <ashlar/slab.h>\n");
}
