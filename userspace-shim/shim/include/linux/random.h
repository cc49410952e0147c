/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Random numbers, for the free lists' secret and for seeds. */
#ifndef ASHLAR_SHIM_LINUX_RANDOM_H
#define ASHLAR_SHIM_LINUX_RANDOM_H

#include <linux/types.h>

u64 get_random_u64(void);

#endif /* ASHLAR_SHIM_LINUX_RANDOM_H */
