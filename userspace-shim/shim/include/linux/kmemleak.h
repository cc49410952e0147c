/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* kmemleak's hooks, which do nothing in user space. */
#ifndef ASHLAR_SHIM_LINUX_KMEMLEAK_H
#define ASHLAR_SHIM_LINUX_KMEMLEAK_H

#define kmemleak_alloc(p, size, min_count, gfp) ((void)0)
#define kmemleak_free(p) ((void)0)

#endif /* ASHLAR_SHIM_LINUX_KMEMLEAK_H */
