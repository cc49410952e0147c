/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The kernel's names for compiler attributes, and for accesses that must not be
 * optimised.
 */
#ifndef ASHLAR_SHIM_LINUX_COMPILER_H
#define ASHLAR_SHIM_LINUX_COMPILER_H

/*
 * This comes before the definitions below, since libc has some of the same
 * names.
 */
#include <features.h>

#undef __always_inline
#define __always_inline inline __attribute__((__always_inline__))
#define noinline __attribute__((__noinline__))
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define __alias(name) __attribute__((__alias__(#name)))
#define __maybe_unused __attribute__((__unused__))
#define __noreturn __attribute__((__noreturn__))
#define __packed __attribute__((__packed__))
#define __printf(fmt, args) __attribute__((__format__(printf, fmt, args)))
#define __weak __attribute__((__weak__))
#define __force

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* ASan stands in for KASAN, and TSan for KCSAN. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define CONFIG_KASAN 1
#define __no_kasan_or_inline \
	__attribute__((__no_sanitize_address__)) noinline __maybe_unused
#else
#define __no_kasan_or_inline __always_inline
#endif
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define CONFIG_KCSAN 1
#endif
#define __no_sanitize_address __attribute__((__no_sanitize_address__))
#define __no_kcsan __attribute__((__no_sanitize__("thread"))) noinline

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define OPTIMIZER_HIDE_VAR(variable) __asm__("" : "+r"(variable))
#define barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)

#endif /* ASHLAR_SHIM_LINUX_COMPILER_H */
