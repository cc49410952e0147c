/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Fault injection, which makes allocations fail on purpose for a test. */
#ifndef ASHLAR_CORE_FAULTS_H
#define ASHLAR_CORE_FAULTS_H

#include <linux/gfp.h>

#ifdef CONFIG_FAILSLAB
#include <linux/fault-inject.h>

/* A module cannot ask failslab, so Ashlar has attributes of its own. */
extern struct fault_attr ashlar_faults;

#define fault_is_injected(size, gfp) \
	(!((gfp) & __GFP_NOFAIL) && should_fail(&ashlar_faults, size))
#else
#define fault_is_injected(size, gfp) ((void)(size), (void)(gfp), false)
#endif

#endif /* ASHLAR_CORE_FAULTS_H */
