/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Checks the heap's invariants, in builds that have a memory checker. */
#ifndef ASHLAR_CORE_VERIFY_H
#define ASHLAR_CORE_VERIFY_H

#include <core/base/shadow.h>

#if ASHLAR_SHADOWED

/*
 * Reports the first fault as a misuse, and returns whether there was none.
 * With @at_rest the caller vouches that no other call is in progress, or was
 * cut short: then other CPUs' bins are read too, and every object is accounted
 * for. Needs process context.
 */
bool ashlar_verify_heap(bool at_rest);

#else

static inline bool ashlar_verify_heap(bool at_rest)
{
	return true;
}

#endif

#endif /* ASHLAR_CORE_VERIFY_H */
