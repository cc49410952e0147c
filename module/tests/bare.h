/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Calls from a file of the module that is built without <ashlar/slab.h>. */
#ifndef ASHLAR_TESTS_BARE_H
#define ASHLAR_TESTS_BARE_H

#include <linux/slab.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define kvrealloc_from(p, old_size, size, gfp) kvrealloc(p, old_size, size, gfp)
#else
#define kvrealloc_from(p, old_size, size, gfp) kvrealloc(p, size, gfp)
#endif

size_t bare_ksize(const void *p);
void *bare_krealloc(void *p, size_t size);
void *bare_kvrealloc(void *p, size_t old_size, size_t size);
void bare_kfree_sensitive(void *p);
void bare_kvfree(void *p);

#endif /* ASHLAR_TESTS_BARE_H */
