/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Arithmetic that reports overflow. */
#ifndef ASHLAR_SHIM_LINUX_OVERFLOW_H
#define ASHLAR_SHIM_LINUX_OVERFLOW_H

#define check_add_overflow(a, b, sum) __builtin_add_overflow(a, b, sum)
#define check_mul_overflow(a, b, product) __builtin_mul_overflow(a, b, product)

#endif /* ASHLAR_SHIM_LINUX_OVERFLOW_H */
