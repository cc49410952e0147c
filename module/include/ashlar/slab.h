/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Puts unchanged kernel code on Ashlar, by giving the names of <linux/slab.h> new
 * meanings:
 *
 *	ccflags-y += -include ashlar/slab.h
 *
 * Every free takes the pointers of both allocators, so whatever Ashlar cannot
 * serve can stay on SLUB. Documentation/reference/module.rst says what does.
 */
#ifndef ASHLAR_SLAB_H
#define ASHLAR_SLAB_H

#ifndef __KERNEL__
#error "<ashlar/slab.h> is for kernel code"
#endif

#include <linux/kernel.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/version.h>

#include "slab-calls.h"
#include "slab-handover.h"
#include "slab-sizing.h"

static inline void *ashlar_copy(void *to, const void *from, size_t size)
{
	return to ? memcpy(to, from, size) : NULL;
}

static inline __realloc_size(2) void *ashlar_kmemdup(const void *from,
						     size_t size, gfp_t gfp)
{
	return ashlar_copy(ashlar_kmalloc(size, gfp), from, size);
}

static inline __realloc_size(2) void *ashlar_kvmemdup(const void *from,
						      size_t size, gfp_t gfp)
{
	return ashlar_copy(ashlar_kvmalloc_node(size, gfp, NUMA_NO_NODE), from,
			   size);
}

static inline char *ashlar_kmemdup_nul(const char *text, size_t length,
				       gfp_t gfp)
{
	char *copy = text ? ashlar_kmalloc(size_add(length, 1), gfp) : NULL;

	if (copy)
		copy[length] = '\0';
	return ashlar_copy(copy, text, length);
}

static inline char *ashlar_kstrdup(const char *text, gfp_t gfp)
{
	return text ? ashlar_kmemdup_nul(text, strlen(text), gfp) : NULL;
}

static inline char *ashlar_kstrndup(const char *text, size_t max, gfp_t gfp)
{
	return text ? ashlar_kmemdup_nul(text, strnlen(text, max), gfp) : NULL;
}

/* As in the kernel, a product that overflows fails without a warning. */
#define ASHLAR_ARRAY(n, size, call)                             \
	({                                                      \
		size_t ashlar_bytes;                            \
		check_mul_overflow((size_t)(n), (size_t)(size), \
				   &ashlar_bytes) ?             \
			NULL :                                  \
			(call);                                 \
	})

static inline void ashlar_kvfree(const void *p)
{
	if (ashlar_owns(p))
		ashlar_kfree(p);
	else
		kvfree(p);
}

static inline void ashlar_kfree_const(const void *p)
{
	if (ashlar_owns(p))
		ashlar_kfree(p);
	else
		kfree_const(p);
}

static inline void ashlar_kvfree_sensitive(const void *p, size_t size)
{
	if (ashlar_owns(p))
		ashlar_kfree_sensitive(p);
	else
		kvfree_sensitive(p, size);
}

/* The kernel's other ways to say kfree(). */
static inline void ashlar_kfree_link(void *p)
{
	ashlar_kfree(p);
}

static inline void ashlar_bitmap_free(const unsigned long *bitmap)
{
	ashlar_kfree(bitmap);
}

static inline void ashlar_mempool_kfree(void *p, void *unused)
{
	ashlar_kfree(p);
}

static inline void ashlar_mempool_free_slab(void *p, void *slub)
{
	ashlar_kmem_cache_free(slub, p);
}

static inline void ashlar_kfree_strarray(char **strings, size_t n)
{
	while (strings && n)
		ashlar_kfree(strings[--n]);
	ashlar_kfree(strings);
}

/* Only newer kernels have these two, and in an older one a call fails to link. */
void kfree_nolock(const void *p);
void kvfree_atomic(const void *p);

static inline void ashlar_kfree_nolock(const void *p)
{
	if (!ashlar_kfree_later(p))
		kfree_nolock(p);
}

static inline void ashlar_kvfree_atomic(const void *p)
{
	if (ashlar_owns(p))
		ashlar_kfree(p);
	else
		kvfree_atomic(p);
}

/* For __free(), which passes the variable's address. */
static inline void ashlar_cleanup(void *variable)
{
	if (!IS_ERR(*(void **)variable))
		ashlar_kvfree(*(void **)variable);
}

static inline void ashlar_cleanup_sensitive(void *variable)
{
	if (!IS_ERR(*(void **)variable))
		ashlar_kfree_sensitive(*(void **)variable);
}

static inline void ashlar_cleanup_atomic(void *variable)
{
	if (!IS_ERR(*(void **)variable))
		ashlar_kvfree_atomic(*(void **)variable);
}

/* A cache is found by the address of SLUB's, which it must have to itself. */
#ifdef SLAB_NO_MERGE
#define ASHLAR_SLAB_APART SLAB_NO_MERGE
#else
#define ASHLAR_SLAB_APART SLAB_NOLEAKTRACE
#endif

static inline struct kmem_cache *ashlar_kmem_cache_create(
	const char *name, unsigned int size, unsigned int align,
	slab_flags_t flags, unsigned int user_offset, unsigned int user_size,
	void (*ctor)(void *))
{
	struct kmem_cache *slub = kmem_cache_create_usercopy(
		name, size, align, flags | ASHLAR_SLAB_APART, user_offset,
		user_size, ctor);

	return ashlar_kmem_cache_adopt(slub, name, size, align, flags, ctor);
}

#define kmem_cache_create_usercopy ashlar_kmem_cache_create

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define kmem_cache_create(name, size, align, flags, ctor) \
	ashlar_kmem_cache_create(name, size, align, flags, 0, 0, ctor)
#else
static inline struct kmem_cache *
ashlar_kmem_cache_create_args(const char *name, unsigned int size,
			      struct kmem_cache_args *args, slab_flags_t flags)
{
	struct kmem_cache *slub =
		kmem_cache_create(name, size, args, flags | ASHLAR_SLAB_APART);

	return ashlar_kmem_cache_adopt(slub, name, size, args ? args->align : 0,
				       flags, args ? args->ctor : NULL);
}

static inline struct kmem_cache *ashlar_kmem_cache_create_plain(
	const char *name, unsigned int size, unsigned int align,
	slab_flags_t flags, void (*ctor)(void *))
{
	return ashlar_kmem_cache_create(name, size, align, flags, 0, 0, ctor);
}

/* What kmem_cache_create() and KMEM_CACHE() choose from. */
#define __kmem_cache_create ashlar_kmem_cache_create_plain
#define __kmem_cache_create_args ashlar_kmem_cache_create_args
#define __kmem_cache_default_args ashlar_kmem_cache_create_args
#endif

#ifdef ASHLAR_STAY_ON_SLUB
#define ASHLAR_THIS_FILE(gfp) ((gfp) | ASHLAR_GFP_SLUB)
#else
#define ASHLAR_THIS_FILE(gfp) (gfp)
#endif

/* What a function in the kernel's own headers allocates, the kernel may free. */
#define ASHLAR_HERE(gfp)                                                \
	(ASHLAR_THIS_FILE(gfp) |                                        \
	 (__INCLUDE_LEVEL__ && __builtin_strstr(__FILE__, "include/") ? \
		  ASHLAR_GFP_SLUB :                                     \
		  0))

#undef kmalloc
#undef kmalloc_node
#undef kmalloc_track_caller
#undef kmalloc_node_track_caller
#undef kmalloc_array
#undef kmalloc_array_node
#undef kzalloc
#undef kzalloc_node
#undef kcalloc
#undef kcalloc_node
#define kmalloc(size, gfp) ashlar_kmalloc(size, ASHLAR_HERE(gfp))
#define kmalloc_node(size, gfp, node) \
	ashlar_kmalloc_node(size, ASHLAR_HERE(gfp), node)
#define kmalloc_track_caller kmalloc
#define kmalloc_node_track_caller kmalloc_node
#define kmalloc_array(n, size, gfp) \
	ASHLAR_ARRAY(n, size, kmalloc(ashlar_bytes, gfp))
#define kmalloc_array_node(n, size, gfp, node) \
	ASHLAR_ARRAY(n, size, kmalloc_node(ashlar_bytes, gfp, node))
#define kzalloc(size, gfp) kmalloc(size, (gfp) | __GFP_ZERO)
#define kzalloc_node(size, gfp, node) \
	kmalloc_node(size, (gfp) | __GFP_ZERO, node)
#define kcalloc(n, size, gfp) kmalloc_array(n, size, (gfp) | __GFP_ZERO)
#define kcalloc_node(n, size, gfp, node) \
	kmalloc_array_node(n, size, (gfp) | __GFP_ZERO, node)

#undef kvmalloc
#undef kvmalloc_node
#undef kvmalloc_array
#undef kvzalloc
#undef kvzalloc_node
#undef kvcalloc
#undef kvcalloc_node
#define kvmalloc_node(size, gfp, node) \
	ashlar_kvmalloc_node(size, ASHLAR_HERE(gfp), node)
#define kvmalloc(size, gfp) kvmalloc_node(size, gfp, NUMA_NO_NODE)
#define kvmalloc_array(n, size, gfp) \
	ASHLAR_ARRAY(n, size, kvmalloc(ashlar_bytes, gfp))
#define kvzalloc(size, gfp) kvmalloc(size, (gfp) | __GFP_ZERO)
#define kvzalloc_node(size, gfp, node) \
	kvmalloc_node(size, (gfp) | __GFP_ZERO, node)
#define kvcalloc(n, size, gfp) kvmalloc_array(n, size, (gfp) | __GFP_ZERO)
#define kvcalloc_node(n, size, gfp, node) \
	ASHLAR_ARRAY(n, size, kvzalloc_node(ashlar_bytes, gfp, node))

/* The forms for the allocation profiler too, since any block may reach them. */
#undef krealloc
#undef krealloc_noprof
#undef krealloc_node_align
#undef krealloc_array
#undef krealloc_array_noprof
#undef kvrealloc
#undef kvrealloc_node_align
#define krealloc_node_align(p, size, align, gfp, node) \
	ashlar_krealloc(p, size, align, ASHLAR_HERE(gfp), node)
#define krealloc(p, size, gfp) \
	krealloc_node_align(p, size, 1, gfp, NUMA_NO_NODE)
#define krealloc_array(p, n, size, gfp) \
	ASHLAR_ARRAY(n, size, krealloc(p, ashlar_bytes, gfp))
#define kvrealloc_node_align(p, size, align, gfp, node) \
	ashlar_kvrealloc(p, SIZE_MAX, size, align, ASHLAR_HERE(gfp), node)
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define kvrealloc(p, old_size, size, gfp) \
	ashlar_kvrealloc(p, old_size, size, 1, ASHLAR_HERE(gfp), NUMA_NO_NODE)
#else
#define kvrealloc(p, size, gfp) \
	kvrealloc_node_align(p, size, 1, gfp, NUMA_NO_NODE)
#endif
#define krealloc_noprof krealloc
#define krealloc_array_noprof krealloc_array
#define kvrealloc_noprof kvrealloc

#undef kmemdup
#define kmemdup(from, size, gfp) ashlar_kmemdup(from, size, ASHLAR_HERE(gfp))
#define kmemdup_array(from, n, size, gfp) kmemdup(from, size_mul(n, size), gfp)
#define kmemdup_nul(text, length, gfp) \
	ashlar_kmemdup_nul(text, length, ASHLAR_HERE(gfp))
#define kvmemdup(from, size, gfp) ashlar_kvmemdup(from, size, ASHLAR_HERE(gfp))
#define kstrdup(text, gfp) ashlar_kstrdup(text, ASHLAR_HERE(gfp))
#define kstrndup(text, max, gfp) ashlar_kstrndup(text, max, ASHLAR_HERE(gfp))
#define kasprintf(gfp, ...) ashlar_kasprintf(ASHLAR_HERE(gfp), __VA_ARGS__)
#define kvasprintf(gfp, format, arguments) \
	ashlar_kvasprintf(ASHLAR_HERE(gfp), format, arguments)

/* It is a count in older kernels, and a bool in newer ones. */
#ifdef kmem_cache_alloc_bulk
typedef typeof(kmem_cache_alloc_bulk_noprof(NULL, 0, 0,
					    NULL)) ashlar_bulk_result;
#else
typedef int ashlar_bulk_result;
#endif

#undef kmem_cache_alloc
#undef kmem_cache_alloc_lru
#undef kmem_cache_alloc_node
#undef kmem_cache_alloc_bulk
#undef kmem_cache_zalloc
#define kmem_cache_alloc_lru(cache, lru, gfp) \
	ashlar_kmem_cache_alloc(cache, lru, ASHLAR_THIS_FILE(gfp))
#define kmem_cache_alloc(cache, gfp) kmem_cache_alloc_lru(cache, NULL, gfp)
#define kmem_cache_zalloc(cache, gfp) \
	kmem_cache_alloc(cache, (gfp) | __GFP_ZERO)
#define kmem_cache_alloc_node(cache, gfp, node) \
	ashlar_kmem_cache_alloc_node(cache, ASHLAR_THIS_FILE(gfp), node)
#define kmem_cache_alloc_bulk(cache, gfp, n, objects)              \
	({                                                         \
		(ashlar_bulk_result) ashlar_kmem_cache_alloc_bulk( \
			cache, ASHLAR_THIS_FILE(gfp), n, objects); \
	})

/* Without parameters, so that these can be passed as callbacks too. */
#define kfree ashlar_kfree
#define kvfree ashlar_kvfree
#define kfree_nolock ashlar_kfree_nolock
#define kvfree_atomic ashlar_kvfree_atomic
#define kfree_const ashlar_kfree_const
#define kfree_sensitive ashlar_kfree_sensitive
#define kvfree_sensitive ashlar_kvfree_sensitive
#define kfree_link ashlar_kfree_link
#define kfree_strarray ashlar_kfree_strarray
#define bitmap_free ashlar_bitmap_free
#define mempool_kfree ashlar_mempool_kfree
#define mempool_free_slab ashlar_mempool_free_slab
#define kmem_cache_free ashlar_kmem_cache_free
#define kmem_cache_free_bulk ashlar_kmem_cache_free_bulk
#define kmem_cache_destroy ashlar_kmem_cache_destroy
#define kmem_cache_shrink ashlar_kmem_cache_shrink
#define ksize ashlar_ksize
#define __free_kfree ashlar_cleanup
#define __free_bitmap ashlar_cleanup
#define __free_kvfree_atomic ashlar_cleanup_atomic
#define __free_kvfree ashlar_cleanup
#define __free_kfree_sensitive ashlar_cleanup_sensitive

#define kfree_bulk(n, objects) kmem_cache_free_bulk(NULL, n, objects)

/* Every form of kfree_rcu() comes here, with arguments that have no effects. */
#define kvfree_call_rcu(head, p)                                \
	do {                                                    \
		if (!ashlar_kfree_rcu(head, (const void *)(p))) \
			kvfree_call_rcu(head, p);               \
	} while (0)

/* Ashlar's blocks wait in ordinary callbacks, which the kernel's barriers miss. */
#define ashlar_then_rcu_barrier(call) ((call), rcu_barrier())
#define kvfree_rcu_barrier() ashlar_then_rcu_barrier(kvfree_rcu_barrier())
#define kvfree_rcu_barrier_on_cache(cache) \
	ashlar_then_rcu_barrier(kvfree_rcu_barrier_on_cache(cache))

#endif /* ASHLAR_SLAB_H */
