/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The name by which a link asks for Ashlar's malloc. */
#ifndef ASHLAR_LIBC_MARKER_H
#define ASHLAR_LIBC_MARKER_H

#include <ashlar/types.h>

/*
 * A link asks for this name to get the malloc family: asking for malloc has no
 * effect once libc, or any other library, has offered one. A call warns if the
 * family was linked in vain.
 */
ASHLAR_API void ashlar_as_malloc(void);

#endif /* ASHLAR_LIBC_MARKER_H */
