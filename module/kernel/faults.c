// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Shows the attributes of fault injection in debugfs. */
#include <core/base/faults.h>

#include "glue.h"

void __init ashlar_faults_init(struct dentry *directory)
{
#if defined(CONFIG_FAILSLAB) && defined(CONFIG_FAULT_INJECTION_DEBUG_FS)
	fault_create_debugfs_attr("fail", directory, &ashlar_faults);
#endif
}
