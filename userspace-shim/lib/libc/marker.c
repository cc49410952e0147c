// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What goes wherever the malloc family goes, for linkers and "ashlar check". */
#include "../format/note.h"
#include "marker.h"

DEFINE_NOTE(NOTE_MALLOC);

/* The shared library has more to do; see link_order.c. */
__attribute__((__weak__)) void ashlar_as_malloc(void)
{
}
