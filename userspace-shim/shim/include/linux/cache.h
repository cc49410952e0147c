/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Places variables with regard to the processor's cache lines. */
#ifndef ASHLAR_SHIM_LINUX_CACHE_H
#define ASHLAR_SHIM_LINUX_CACHE_H

#include <linux/compiler.h>

#define L1_CACHE_BYTES 64
#define ____cacheline_aligned __aligned(L1_CACHE_BYTES)

/*
 * The fast paths read these variables away from lines that change, and without
 * the GOT.
 */
#define __read_mostly                                                         \
	__attribute__((__section__(".read_mostly"), __visibility__("hidden"), \
		       __aligned__(L1_CACHE_BYTES)))

#endif /* ASHLAR_SHIM_LINUX_CACHE_H */
