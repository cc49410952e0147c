/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Allocates areas, which are mappings of their own. */
#ifndef ASHLAR_SHIM_LINUX_VMALLOC_H
#define ASHLAR_SHIM_LINUX_VMALLOC_H

#include <linux/gfp.h>

/* The area is always zeroed. */
void *__vmalloc(unsigned long size, gfp_t gfp);

#endif /* ASHLAR_SHIM_LINUX_VMALLOC_H */
