/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A slab is a few pages cut into equal objects. Its descriptor is on a page of
 * descriptors, and each of its own pages' ->private points to it. A large block
 * has a descriptor too, with no pool.
 */
#ifndef ASHLAR_CORE_DESCRIPTOR_H
#define ASHLAR_CORE_DESCRIPTOR_H

#include <linux/bitops.h>
#include <linux/mm.h>

#include "freelist.h"
#include "pool.h"

struct bin;

struct ashlar_slab {
	/* The first object's link, or the large block. */
	void *base;
	union {
		/* With ->bound, for slab_has_object(). Only a fast free has these. */
		u32 reciprocal;
		/* Of the stack that a sampled block is charged to. */
		u32 site;
	};
	u32 bound;
	struct pool *pool;
	union {
		/* On its owner's list, the pool's, or a list of empty slabs. */
		struct list_head list;
		struct hlist_node vmalloc_node;
		struct ashlar_slab *next_unused;
	};
	union {
		/* See ownership.c. */
		struct {
			struct bin *owner;
			atomic_t remote;
			u16 bin_offset;
			u16 capacity;
			u16 first_free;
			u16 last_free;
			/* Those on the local list, and those lost to holes. */
			u16 nr_free;
			/* A bit for each page that has been given back. */
			u16 holes;
		};
		/* A large block, or a slab that has left its pool. */
		struct {
			void *start;
			size_t size;
			/* What a sampled block, or a lone object, stands for. */
			size_t weight;
		};
	};
};

/* A home where others use ->private too has its own forms of these. */
#ifndef page_descriptor
static __always_inline void *page_descriptor(const struct page *page)
{
	unsigned long private = page_private(page);

	/* The kernel keeps a free page's order there. */
	return private > MAX_PAGE_ORDER ? (void *)private : NULL;
}

static inline void set_page_descriptor(struct page *page, void *descriptor)
{
	set_page_private(page, (unsigned long)descriptor);
}
#endif

/* NULL if the page is not in a slab and does not start a page run. */
static __always_inline struct ashlar_slab *slab_of(const void *address)
{
	return page_descriptor(virt_to_page(address));
}

static inline void slab_attach(const void *address, struct ashlar_slab *slab)
{
	set_page_descriptor(virt_to_page(address), slab);
}

/* It has one sampled object, but a capacity of 0, so that fast frees refuse it. */
static inline bool slab_is_lone(const struct ashlar_slab *slab)
{
	return slab->pool && !slab->capacity;
}

/* The bytes from the first link to the end of the last object's stride. */
static inline size_t slab_span(const struct ashlar_slab *slab)
{
	return (size_t)slab->capacity * slab->pool->stride;
}

/* The bytes of its pages, holes included. */
static inline size_t slab_size(const struct ashlar_slab *slab)
{
	return PAGE_ALIGN(slab_span(slab));
}

/*
 * Whether an object starts at @p, in one multiplication. The offset of object k
 * gives k times the reciprocal's rounding error, and any other offset gives more
 * than the reciprocal (Lemire, Kaser and Kurz, 2019). So the bound is the error
 * times the capacity.
 */
static __always_inline bool slab_has_object(const struct ashlar_slab *slab,
					    const void *p)
{
	return (u32)(p - slab->base) * slab->reciprocal < slab->bound;
}

/* How many objects lie wholly or partly in holes. They count as free. */
static inline unsigned int slab_count_lost(const struct ashlar_slab *slab)
{
	unsigned int stride = slab->pool->stride, lost = 0, end = 0;

	for (unsigned long rest = slab->holes; rest; rest &= rest - 1) {
		u32 offset = __ffs(rest) * PAGE_SIZE;
		u32 first = max(offset / stride, end);

		end = min_t(u32, DIV_ROUND_UP(offset + PAGE_SIZE, stride),
			    slab->capacity);
		lost += end - first;
	}
	return lost;
}

static inline bool slab_has_page(const struct ashlar_slab *slab, size_t offset)
{
	return offset >= MAX_SLAB_SIZE ||
	       !(slab->holes & BIT(offset / PAGE_SIZE));
}

/* A sheet is a page of descriptors, of which the first is its header. */
#define SHEET_CAPACITY (PAGE_SIZE / sizeof(struct ashlar_slab) - 1)

/* A stack of unused descriptors. */
struct descriptors {
	struct ashlar_slab *top;
	unsigned int count;
};

static inline void descriptors_push(struct descriptors *stack,
				    struct ashlar_slab *slab)
{
	slab->next_unused = stack->top;
	stack->top = slab;
	stack->count++;
}

static inline struct ashlar_slab *descriptors_pop(struct descriptors *stack)
{
	struct ashlar_slab *slab = stack->top;

	stack->top = slab->next_unused;
	stack->count--;
	return slab;
}

/* Makes @page a sheet, and returns all of its descriptors. */
struct descriptors ashlar_sheet_create(void *page);
/* Takes the unused descriptors of one sheet, if any sheet has some. */
struct descriptors ashlar_descriptors_get(void);
/* Returns descriptors to their sheets, and the bytes freed. Hold no lock. */
size_t ashlar_descriptors_put(struct descriptors unused);

#endif /* ASHLAR_CORE_DESCRIPTOR_H */
