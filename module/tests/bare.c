// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Calls from a file of the module that is built without <ashlar/slab.h>. */
#include "bare.h"

size_t bare_ksize(const void *p)
{
	return ksize(p);
}

void *bare_krealloc(void *p, size_t size)
{
	return krealloc(p, size, GFP_KERNEL);
}

void *bare_kvrealloc(void *p, size_t old_size, size_t size)
{
	return kvrealloc_from(p, old_size, size, GFP_KERNEL);
}

void bare_kfree_sensitive(void *p)
{
	kfree_sensitive(p);
}

void bare_kvfree(void *p)
{
	kvfree(p);
}
