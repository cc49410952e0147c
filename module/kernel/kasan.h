/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What generic KASAN exports to modules, but declares only inside mm/kasan/. */
#ifndef ASHLAR_KERNEL_KASAN_H
#define ASHLAR_KERNEL_KASAN_H

#include <linux/types.h>

#define KASAN_GRANULE 8

/* SLUB's marks, so reports say slab-use-after-free and slab-out-of-bounds. */
#define KASAN_FREED 0xfb
#define KASAN_REDZONE 0xfc

void kasan_poison(const void *start, size_t size, u8 mark, bool init);

#endif /* ASHLAR_KERNEL_KASAN_H */
