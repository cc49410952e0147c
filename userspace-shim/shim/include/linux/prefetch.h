/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Asks the processor to fetch a cache line ahead of its use. */
#ifndef ASHLAR_SHIM_LINUX_PREFETCH_H
#define ASHLAR_SHIM_LINUX_PREFETCH_H

#define prefetchw(address) __builtin_prefetch(address, 1)

#endif /* ASHLAR_SHIM_LINUX_PREFETCH_H */
