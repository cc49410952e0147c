/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The descriptor, which says what a run of pages is used for. A slab is a few
 * pages cut into equal objects, and the ->private of each of those pages points
 * to its descriptor. A large block has a descriptor too, with no pool.
 */
#ifndef ASHLAR_CORE_DESCRIPTOR_H
#define ASHLAR_CORE_DESCRIPTOR_H

#include <linux/bitops.h>
#include <linux/mm.h>

#include "freelist.h"
#include "pool.h"

struct bin;

struct ashlar_slab {
	/*
	 * This is the link of a slab's first object, or the start of a large
	 * block.
	 */
	void *base;
	union {
		/*
		 * slab_has_object() uses this and ->bound. Both are 0 unless
		 * the fast path may free the slab's objects.
		 */
		u32 reciprocal;
		/*
		 * A sampled block is charged to this site in the table of
		 * stacks.
		 */
		u32 site;
	};
	u32 bound;
	struct pool *pool;
	union {
		/*
		 * A slab is on its owner's list, on its pool's, or on a list of
		 * discarded slabs.
		 */
		struct list_head list;
		struct hlist_node vmalloc_node;
		struct ashlar_slab *next_unused;
	};
	union {
		/* A slab in a pool uses these. cpu/ownership.c explains them. */
		struct {
			struct bin *owner;
			atomic_t remote;
			u16 bin_offset;
			u16 capacity;
			u16 first_free;
			u16 last_free;
			/*
			 * This counts the objects on the local list, and those
			 * lost to holes.
			 */
			u16 nr_free;
			/*
			 * A hole is a page that has been given back. Each has a
			 * bit here.
			 */
			u16 holes;
		};
		/* A large block uses these, and so does a discarded slab. */
		struct {
			void *start;
			size_t size;
			/* A sampled block stands for this many bytes. */
			size_t weight;
		};
	};
};

/* A home in which others use ->private too defines its own forms of these two. */
#ifndef page_descriptor
static __always_inline void *page_descriptor(const struct page *page)
{
	unsigned long private = page_private(page);

	/* The kernel keeps a free page's order in ->private. */
	return private > MAX_PAGE_ORDER ? (void *)private : NULL;
}

static inline void set_page_descriptor(struct page *page, void *descriptor)
{
	set_page_private(page, (unsigned long)descriptor);
}
#endif

/*
 * Returns the descriptor for @address, or NULL if its page is in no slab and
 * starts no large block.
 */
static __always_inline struct ashlar_slab *slab_of(const void *address)
{
	return page_descriptor(virt_to_page(address));
}

static inline void slab_attach(const void *address, struct ashlar_slab *slab)
{
	set_page_descriptor(virt_to_page(address), slab);
}

/*
 * A lone slab holds one sampled object. Its capacity is 0, so that the fast
 * path refuses to free the object.
 */
static inline bool slab_is_lone(const struct ashlar_slab *slab)
{
	return slab->pool && !slab->capacity;
}

/* Returns the bytes from the first link to the end of the last object's stride. */
static inline size_t slab_span(const struct ashlar_slab *slab)
{
	return (size_t)slab->capacity * slab->pool->stride;
}

/* Returns the bytes of a slab's pages, holes included. */
static inline size_t slab_size(const struct ashlar_slab *slab)
{
	return PAGE_ALIGN(slab_span(slab));
}

/*
 * Tells in one multiplication whether an object of @slab starts at @p. The
 * offset of object k gives k times the reciprocal's rounding error, and any
 * other offset gives more than the reciprocal (Lemire, Kaser and Kurz, 2019).
 * So ->bound is that error times the capacity.
 */
static __always_inline bool slab_has_object(const struct ashlar_slab *slab,
					    const void *p)
{
	return (u32)(p - slab->base) * slab->reciprocal < slab->bound;
}

/* Counts the objects that lie wholly or partly in holes. They count as free. */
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

/* Tells whether the page at @offset is still part of @slab, and not a hole. */
static inline bool slab_has_page(const struct ashlar_slab *slab, size_t offset)
{
	return offset >= MAX_SLAB_SIZE ||
	       !(slab->holes & BIT(offset / PAGE_SIZE));
}

/* A sheet is a page of descriptors, with a header in place of the first. */
#define SHEET_CAPACITY (PAGE_SIZE / sizeof(struct ashlar_slab) - 1)

/* A last-in-first-out list of unused descriptors. */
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
/*
 * Puts descriptors back in their sheets, and returns the bytes freed. Hold no
 * lock.
 */
size_t ashlar_descriptors_put(struct descriptors unused);

#endif /* ASHLAR_CORE_DESCRIPTOR_H */
