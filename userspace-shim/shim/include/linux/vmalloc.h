/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_SHIM_LINUX_VMALLOC_H
#define ASHLAR_SHIM_LINUX_VMALLOC_H

#include <linux/gfp.h>

/* Always zeroed. */
void *__vmalloc(unsigned long size, gfp_t gfp);

#endif /* ASHLAR_SHIM_LINUX_VMALLOC_H */
