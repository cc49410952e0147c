// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Fault injection. A module cannot ask failslab, so Ashlar has its own knobs. */
#include <linux/fault-inject.h>

#include "glue.h"

#ifdef CONFIG_FAILSLAB

static DECLARE_FAULT_ATTR(faults);

bool ashlar_should_fail(size_t size, gfp_t gfp)
{
	return !(gfp & __GFP_NOFAIL) && should_fail(&faults, size);
}

#endif

void __init ashlar_faults_init(struct dentry *directory)
{
#if defined(CONFIG_FAILSLAB) && defined(CONFIG_FAULT_INJECTION_DEBUG_FS)
	fault_create_debugfs_attr("fail", directory, &faults);
#endif
}
