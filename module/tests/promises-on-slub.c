// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The control: the same cases, built without <ashlar/slab.h>. */
#include "promises.c"
#include "bare.c"
