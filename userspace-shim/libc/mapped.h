/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_LIBC_MAPPED_H
#define ASHLAR_LIBC_MAPPED_H

#include <ashlar/types.h>

/*
 * Exported for libashlar-gcc.so alone: the program has mapped @size bytes, and
 * gcc's collector now has @collected.
 */
ASHLAR_API void ashlar_mapped(size_t size, size_t collected,
			      bool may_start_thread);

#endif /* ASHLAR_LIBC_MAPPED_H */
