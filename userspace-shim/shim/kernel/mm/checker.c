// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Tells ASan and Valgrind which bytes may be touched, and remembers where
 * segments are.
 */
#include <linux/bitops.h>
#include <linux/kasan.h>
#include <linux/mm.h>

#include "checker.h"

#if defined(CONFIG_KASAN) || defined(CONFIG_ASHLAR_DEBUG)

#if defined(CONFIG_ASHLAR_DEBUG) && __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_DEFINED(start, size) 0
#define VALGRIND_MAKE_MEM_NOACCESS(start, size) 0
#define VALGRIND_DISABLE_ERROR_REPORTING
#define VALGRIND_ENABLE_ERROR_REPORTING
#endif

/* These exist if the program has ASan, even where this library does not. */
#pragma GCC visibility push(default)
__weak void __asan_poison_memory_region(const void *start, size_t size);
__weak void __asan_unpoison_memory_region(const void *start, size_t size);
#pragma GCC visibility pop

/* Linux maps nothing higher unless it is asked to. */
#define MAX_SEGMENTS (1UL << (48 - SEGMENT_SHIFT))

/* This has a bit for each segment boundary, which is set if a segment is there. */
static unsigned long segments[MAX_SEGMENTS / BITS_PER_LONG];

void checker_allow(const void *start, size_t size)
{
	if (__asan_unpoison_memory_region)
		__asan_unpoison_memory_region(start, size);
	(void)VALGRIND_MAKE_MEM_DEFINED(start, size);
}

void checker_forbid(const void *start, size_t size)
{
	if (__asan_poison_memory_region)
		__asan_poison_memory_region(start, size);
	(void)VALGRIND_MAKE_MEM_NOACCESS(start, size);
}

__no_sanitize_address unsigned long checker_peek(const unsigned long *word)
{
	unsigned long value;

	VALGRIND_DISABLE_ERROR_REPORTING;
	value = *(const volatile unsigned long *)word;
	VALGRIND_ENABLE_ERROR_REPORTING;
	/* A live block is searched for a seal, and may hold anything. */
	(void)VALGRIND_MAKE_MEM_DEFINED(&value, sizeof(value));
	return value;
}

void kasan_disable_current(void)
{
	VALGRIND_DISABLE_ERROR_REPORTING;
}

void kasan_enable_current(void)
{
	VALGRIND_ENABLE_ERROR_REPORTING;
}

static void flip_segment(const void *segment)
{
	size_t index = (unsigned long)segment >> SEGMENT_SHIFT;

	__atomic_xor_fetch(&segments[index / BITS_PER_LONG],
			   BIT(index % BITS_PER_LONG), __ATOMIC_RELAXED);
}

void checker_add_segment(const void *segment)
{
	flip_segment(segment);
}

void checker_remove_segment(const void *segment, size_t size)
{
	flip_segment(segment);
	checker_allow(segment, size);
}

#ifdef CONFIG_ASHLAR_DEBUG
struct page *ashlar_foreign_page(const void *address)
{
	size_t index = (unsigned long)address >> SEGMENT_SHIFT;
	static struct page blank;

	if (index < MAX_SEGMENTS && READ_ONCE(segments[index / BITS_PER_LONG]) &
					    BIT(index % BITS_PER_LONG))
		return NULL;
	return &blank;
}
#endif

#endif
