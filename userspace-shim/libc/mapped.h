/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_LIBC_MAPPED_H
#define ASHLAR_LIBC_MAPPED_H

#include <ashlar/types.h>

/* Exported for libashlar-gcc.so alone: gcc's collector has mapped so many bytes. */
ASHLAR_API void ashlar_mapped(size_t collected);

#endif /* ASHLAR_LIBC_MAPPED_H */
