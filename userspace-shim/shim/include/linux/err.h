/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Error numbers in pointers. */
#ifndef ASHLAR_SHIM_LINUX_ERR_H
#define ASHLAR_SHIM_LINUX_ERR_H

#define IS_ERR(pointer) ((unsigned long)(pointer) > -4096UL)

#endif /* ASHLAR_SHIM_LINUX_ERR_H */
