// SPDX-License-Identifier: GPL-2.0 OR MIT
/* How a call fails in user space: with NULL, and its cause in errno. */
#include <core/base/home.h>
#include <core/base/limit.h>
#include <errno.h>
#include <linux/atomic.h>

#include "../kernel/os/os.h"

/* A compiler that runs out of memory blames itself, so name the cause once. */
static void explain_limit(void)
{
	static atomic_t explained;

	if (ashlar_refusing_limit() && !atomic_xchg(&explained, true))
		os_warn_plainly(
			"ashlar: out of memory: this process has reached its ASHLAR_LIMIT\n");
}

void *ashlar_home_fail(int error)
{
	if (error == ENOMEM)
		explain_limit();
	errno = error;
	return NULL;
}
