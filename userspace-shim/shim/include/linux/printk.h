/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_SHIM_LINUX_PRINTK_H
#define ASHLAR_SHIM_LINUX_PRINTK_H

/* There is no log. Callers learn of a refusal from errno. */
#define pr_warn(...) ((void)0)
#define pr_warn_once(...) ((void)0)

#endif /* ASHLAR_SHIM_LINUX_PRINTK_H */
