/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * CPU hotplug, where a thread comes online as it first allocates and goes
 * offline as it exits.
 */
#ifndef ASHLAR_SHIM_LINUX_CPU_H
#define ASHLAR_SHIM_LINUX_CPU_H

#include <linux/kernel.h>
#include <linux/smp.h>

enum cpuhp_state {
	CPUHP_BP_PREPARE_DYN
};

/*
 * Sets up the only state there is, whose @teardown runs on each thread as it
 * exits.
 */
int cpuhp_setup_state_nocalls(enum cpuhp_state state, const char *name,
			      int (*startup)(unsigned int cpu),
			      int (*teardown)(unsigned int cpu));
void cpuhp_remove_state_nocalls(enum cpuhp_state state);

/* A thread that held its local lock at a fork counts as offline in the child. */
bool cpu_online(unsigned int cpu);

static inline void cpus_read_lock(void)
{
	might_sleep();
}

static inline void cpus_read_unlock(void)
{
}

#endif /* ASHLAR_SHIM_LINUX_CPU_H */
