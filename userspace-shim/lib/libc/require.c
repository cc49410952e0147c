// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * libashlar-require.a, which is an object and no archive, so that -l always
 * links it. Its call keeps libashlar-malloc in the link with no linker
 * option, which build systems are apt to move or drop.
 */
#include "marker.h"

static __attribute__((__constructor__)) void require_ashlar(void)
{
	ashlar_as_malloc();
}
