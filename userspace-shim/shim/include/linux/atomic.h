/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* As in the kernel, an operation that returns a value is fully ordered. */
#ifndef ASHLAR_SHIM_LINUX_ATOMIC_H
#define ASHLAR_SHIM_LINUX_ATOMIC_H

#include <linux/types.h>

#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define xchg(p, value) __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST)
#define try_cmpxchg(p, old, value)                                          \
	__atomic_compare_exchange_n(p, old, value, false, __ATOMIC_SEQ_CST, \
				    __ATOMIC_RELAXED)
#define cmpxchg(p, old, value) __sync_val_compare_and_swap(p, old, value)

#define atomic_read(v) READ_ONCE((v)->counter)
#define atomic_read_acquire(v) __atomic_load_n(&(v)->counter, __ATOMIC_ACQUIRE)
#define atomic_set(v, value) WRITE_ONCE((v)->counter, value)
#define atomic_add(n, v) \
	((void)__atomic_add_fetch(&(v)->counter, n, __ATOMIC_RELAXED))
#define atomic_sub(n, v) \
	((void)__atomic_sub_fetch(&(v)->counter, n, __ATOMIC_RELAXED))
#define atomic_inc(v) atomic_add(1, v)
#define atomic_dec(v) atomic_sub(1, v)
#define atomic_add_return(n, v) \
	__atomic_add_fetch(&(v)->counter, n, __ATOMIC_SEQ_CST)
#define atomic_inc_return(v) atomic_add_return(1, v)
#define atomic_dec_return(v) atomic_add_return(-1, v)
#define atomic_xchg(v, value) xchg(&(v)->counter, value)
#define atomic_try_cmpxchg(v, old, value) try_cmpxchg(&(v)->counter, old, value)

#define atomic_long_read atomic_read
#define atomic_long_set atomic_set
#define atomic_long_add atomic_add
#define atomic_long_add_return atomic_add_return
#define atomic_long_sub atomic_sub
#define atomic_long_inc atomic_inc
#define atomic_long_dec atomic_dec
#define atomic_long_xchg atomic_xchg
#define atomic_long_try_cmpxchg atomic_try_cmpxchg

#endif /* ASHLAR_SHIM_LINUX_ATOMIC_H */
