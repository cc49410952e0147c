/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* glibc's headers want the system's file of this name; musl has none. */
#ifndef ASHLAR_SHIM_LINUX_TYPES_H
#define ASHLAR_SHIM_LINUX_TYPES_H

#if __has_include_next(<linux/types.h>)
#include_next <linux/types.h>
#endif

#include <linux/compiler.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;

typedef unsigned int gfp_t;

typedef struct {
	int counter;
} atomic_t;

typedef struct {
	long counter;
} atomic_long_t;

struct list_head {
	struct list_head *next, *prev;
};

struct hlist_node {
	struct hlist_node *next, **pprev;
};

struct hlist_head {
	struct hlist_node *first;
};

#endif /* ASHLAR_SHIM_LINUX_TYPES_H */
