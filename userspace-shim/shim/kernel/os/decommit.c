// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Discards the whole pages inside a range, whatever the system's page size. */
#include <errno.h>

#include "decommit.h"
#include "os.h"

size_t whole_pages(void **start, size_t len)
{
	size_t page_size = os_page_size();
	size_t lead = -(uintptr_t)*start % page_size;

	if (len < lead + page_size)
		return 0;
	*start += lead;
	return (len - lead) / page_size * page_size;
}

long decommit_range(void *start, size_t len)
{
	if (len > UINTPTR_MAX - (uintptr_t)start)
		return -EINVAL;
	len = whole_pages(&start, len);
	if (!len)
		return 0;
	return os_discard(start, len) ?: (long)len;
}
