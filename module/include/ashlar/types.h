/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The basic types of the API, for kernel C, user C and C++. */
#ifndef ASHLAR_TYPES_H
#define ASHLAR_TYPES_H

#ifdef __KERNEL__
#include <linux/gfp.h>
#include <linux/types.h>

typedef gfp_t ashlar_gfp_t;

#define ASHLAR_GFP GFP_KERNEL
#define ASHLAR_ZERO __GFP_ZERO
#define ASHLAR_API
#define ASHLAR_ALLOC_SIZE(index) __alloc_size(index)
#define ASHLAR_REALLOC_SIZE(index) __realloc_size(index)
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned int ashlar_gfp_t;

#define ASHLAR_GFP 0x1U
#define ASHLAR_ZERO 0x100U
#define ASHLAR_API __attribute__((__visibility__("default")))
#define ASHLAR_ALLOC_SIZE(index)
#define ASHLAR_REALLOC_SIZE(index)
#endif

/* The longest name of a cache or an arena, in bytes. */
#define ASHLAR_NAME_MAX 63

/* clang-format off */
#ifdef __cplusplus
#define ASHLAR_BEGIN_DECLS extern "C" {
#define ASHLAR_END_DECLS }
#else
#define ASHLAR_BEGIN_DECLS
#define ASHLAR_END_DECLS
#endif
/* clang-format on */

#endif /* ASHLAR_TYPES_H */
