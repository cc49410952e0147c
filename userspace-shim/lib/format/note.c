// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Early releases have no notes. This one says that a program would have
 * NOTE_MALLOC too, if it had the malloc family.
 */
#include "note.h"

DEFINE_NOTE(NOTE_CORE);
