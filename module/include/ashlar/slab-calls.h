/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What ashlar.ko exports for <ashlar/slab.h>. Call these by the kernel's names
 * only, but for ashlar_owns().
 */
#ifndef ASHLAR_SLAB_CALLS_H
#define ASHLAR_SLAB_CALLS_H

#include <linux/rcupdate.h>
#include <linux/slab.h>

/* Or it into the flags of a block that the kernel itself will free. */
#define ASHLAR_GFP_SLUB ((__force gfp_t)BIT(31))

bool ashlar_owns(const void *p);
void *ashlar_kmalloc(size_t size, gfp_t gfp) __alloc_size(1);
void *ashlar_kmalloc_node(size_t size, gfp_t gfp, int node) __alloc_size(1);
void *ashlar_kvmalloc_node(size_t size, gfp_t gfp, int node) __alloc_size(1);
void *__must_check ashlar_krealloc(const void *p, size_t size, size_t align,
				   gfp_t gfp, int node) __realloc_size(2);
void *__must_check ashlar_kvrealloc(const void *p, size_t old_size, size_t size,
				    size_t align, gfp_t gfp, int node)
	__realloc_size(3);
__printf(2, 0) char *ashlar_kvasprintf(gfp_t gfp, const char *format,
				       va_list arguments);
__printf(2, 3) char *ashlar_kasprintf(gfp_t gfp, const char *format, ...);
size_t ashlar_ksize(const void *p);
void ashlar_kfree(const void *p);
void ashlar_kfree_sensitive(const void *p);
bool ashlar_kfree_later(const void *p);
bool ashlar_kfree_rcu(struct rcu_head *head, const void *p);

struct kmem_cache *ashlar_kmem_cache_adopt(struct kmem_cache *slub,
					   const char *name, unsigned int size,
					   unsigned int align,
					   slab_flags_t flags,
					   void (*ctor)(void *));
void ashlar_kmem_cache_destroy(struct kmem_cache *slub);
int ashlar_kmem_cache_shrink(struct kmem_cache *slub);
void *ashlar_kmem_cache_alloc(struct kmem_cache *slub, struct list_lru *lru,
			      gfp_t gfp) __malloc;
void *ashlar_kmem_cache_alloc_node(struct kmem_cache *slub, gfp_t gfp,
				   int node) __malloc;
int ashlar_kmem_cache_alloc_bulk(struct kmem_cache *slub, gfp_t gfp, size_t n,
				 void **objects);
void ashlar_kmem_cache_free(struct kmem_cache *slub, void *p);
void ashlar_kmem_cache_free_bulk(struct kmem_cache *slub, size_t n,
				 void **objects);

#endif /* ASHLAR_SLAB_CALLS_H */
