// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Shows arenas to LeakSanitizer, which seeks pointers in a mapping only if it
 * is told to.
 */
#include <core/arena/host.h>

#include "../kernel/os/os.h"

/* These exist if the program has LSan or ASan, however this library was built. */
#pragma GCC visibility push(default)
__weak void lsan_add_roots(const void *start,
			   size_t size) __asm__("__lsan_register_root_region");
__weak void lsan_remove_roots(const void *start, size_t size) __asm__(
	"__lsan_unregister_root_region");
#pragma GCC visibility pop

bool ashlar_home_roots(const void *start, size_t size, bool add)
{
	u64 blocked;

	if (!lsan_add_roots || !lsan_remove_roots)
		return false;
	if (!size)
		return true;
	/* LSan takes a lock, which a handler that allocates must not meet. */
	blocked = os_block_signals(~0ULL);
	if (add)
		lsan_add_roots(start, size);
	else
		lsan_remove_roots(start, size);
	os_set_signal_mask(blocked);
	return true;
}
