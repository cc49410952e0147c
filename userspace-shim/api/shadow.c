// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Tells ASan which bytes are in use. */
#include <core/shadow.h>

#ifdef CONFIG_KASAN
#include <sanitizer/asan_interface.h>
#endif

void ashlar_home_shadow(const void *start, size_t size,
			enum ashlar_access access)
{
#ifdef CONFIG_KASAN
	if (access == ASHLAR_ACCESS_OPEN)
		__asan_unpoison_memory_region(start, size);
	else
		__asan_poison_memory_region(start, size);
#endif
}
