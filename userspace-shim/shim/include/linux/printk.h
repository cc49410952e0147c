/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The kernel's log, which user space does not have. Callers learn of a refusal
 * from errno.
 */
#ifndef ASHLAR_SHIM_LINUX_PRINTK_H
#define ASHLAR_SHIM_LINUX_PRINTK_H

#define pr_warn(...) ((void)0)
#define pr_warn_once(...) ((void)0)

#endif /* ASHLAR_SHIM_LINUX_PRINTK_H */
