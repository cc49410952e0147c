/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The allocator's functions that the linker diverts, and their stand-ins. */
#ifndef ASHLAR_BENCH_SHARING_H
#define ASHLAR_BENCH_SHARING_H

#include <stdbool.h>
#include <stddef.h>

void real_lock(void *lock) __asm__("__real_spin_lock");
void timed_lock(void *lock) __asm__("__wrap_spin_lock");
void real_unlock(void *lock) __asm__("__real_spin_unlock");
void timed_unlock(void *lock) __asm__("__wrap_spin_unlock");
void *real_map(void *hint, size_t size) __asm__("__real_os_map");
void *timed_map(void *hint, size_t size) __asm__("__wrap_os_map");
bool real_unmap(void *mapping, size_t size) __asm__("__real_os_try_unmap");
bool timed_unmap(void *mapping, size_t size) __asm__("__wrap_os_try_unmap");
bool real_advise(void *mapping, size_t size,
		 bool huge) __asm__("__real_os_advise_huge");
bool timed_advise(void *mapping, size_t size,
		  bool huge) __asm__("__wrap_os_advise_huge");

typedef bool fence_fn(void);
fence_fn real_fence __asm__("__real_os_fence_threads");
fence_fn counted_fence __asm__("__wrap_os_fence_threads");

#endif /* ASHLAR_BENCH_SHARING_H */
