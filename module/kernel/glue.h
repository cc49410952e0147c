/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the files of the module need from each other. */
#ifndef ASHLAR_KERNEL_GLUE_H
#define ASHLAR_KERNEL_GLUE_H

#include <linux/nodemask.h>

#include <ashlar/slab-calls.h>

struct ashlar_cache;
struct ashlar_slab;
struct dentry;
struct pool;

void ashlar_debugfs_init(void);
void ashlar_debugfs_exit(void);

int ashlar_shrinker_init(void);
void ashlar_shrinker_exit(void);
/* A guess at the pages that the shrinker could free. */
unsigned long ashlar_count_reclaimable(void);

int ashlar_stacks_init(void);
void ashlar_stacks_exit(void);
extern const struct file_operations *const ashlar_stacks_fops;

void ashlar_faults_init(struct dentry *directory);

void ashlar_home_init(void);
void ashlar_home_exit(void);

void ashlar_kmalloc_init(void);
void ashlar_kfree_flush(void);

bool ashlar_has_cgroup_to_charge(void);
void ashlar_warn_uncharged(void);

/* Only SLUB can charge a memory cgroup for one object of a slab. */
static inline bool needs_charging(gfp_t gfp)
{
	return unlikely(gfp & __GFP_ACCOUNT) && ashlar_has_cgroup_to_charge();
}

static inline bool any_node_will_do(int node)
{
	return node == NUMA_NO_NODE || nr_online_nodes == 1;
}

struct ashlar_cache *ashlar_cache_on_node(const struct pool *pool, int node);
long ashlar_count_live_on_nodes(struct ashlar_cache *cache);
void ashlar_destroy_on_nodes(struct ashlar_cache *cache);
void ashlar_nodes_exit(void);

/* For a pool's ->retire. */
void ashlar_slab_retire(struct ashlar_slab *slab);

#endif /* ASHLAR_KERNEL_GLUE_H */
