// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Huge pages, and small ones that are faulted in by the batch, are cheap but
 * resident whether or not the program touches them. Stacks and sparse tables
 * are as large as the blocks that compilers fill, so size tells nothing. Instead
 * the latest ranges are sampled: a page that starts with zeroes is taken to be
 * untouched. The bound is
 *
 *	untouched <= touched / 8 + min(2 * filled, 4 MiB)
 *
 * where a range counts as untouched until it has been seen to be filled, and
 * "touched" also has the rest of the process, such as a linker's inputs. After a
 * wrong guess there is no other until memory is seen to be filled again. Nobody
 * waits here: a thread that finds another at it gets no allowance.
 */
#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/mm.h>

#include "../os/os.h"
#include "backoff.h"
#include "hugepage.h"
#include "prefault.h"
#include "zero.h"

/* Leaves room, within a quarter, for what size classes round up. */
#define UNTOUCHED_SHARE 8

/* Enough to take a block while the last is still being filled. */
#define HEAD_START (2 * HUGEPAGE_SIZE)

/* Sampling a range then takes a hundredth of the time of faulting in a block. */
#define NR_SAMPLES 16
#define SAMPLE_SIZE 128
#define NR_RANGES 8

struct range {
	void *start;
	/* 0 once there is no more to learn from it. */
	size_t size;
	size_t filled;
	bool prefaulted;
};

static atomic_t busy;
static atomic_long_t released;
static struct range ranges[NR_RANGES];
static unsigned int next_range;
static struct backoff sampling;
/* A prefaulted range has gone unused since the program was last seen to fill. */
static bool wasted;
static size_t filled, untouched, ever_released;

/* By system call, since the program may have put guard pages in its blocks. */
size_t prefault_sample(void *start, size_t size)
{
	size_t part = size / NR_SAMPLES, found = 0, got;
	long samples[NR_SAMPLES][SAMPLE_SIZE / sizeof(long)];
	struct iovec places[NR_SAMPLES];

	for (int i = 0; i < NR_SAMPLES; i++) {
		void *from = start + i * part;

		places[i].iov_base = PTR_ALIGN_DOWN(
			from + hash_ptr(from, 32) % part, PAGE_SIZE);
		places[i].iov_len = SAMPLE_SIZE;
	}
	got = os_read_own(samples, sizeof(samples), places, NR_SAMPLES);
	for (size_t i = 0; i < got / SAMPLE_SIZE; i++)
		found += is_zero(samples[i], SAMPLE_SIZE) ? 0 : part;
	return found;
}

/*
 * Returns the bytes that are newly seen to be filled. None is from @own on, and
 * reading there would cost the program a second fault, or a smaller huge page.
 */
static size_t sample_range(struct range *range, void *own)
{
	size_t size = min_t(size_t, range->size, own - range->start);
	size_t seen = size ? prefault_sample(range->start, size) : 0;
	size_t more = seen - min(seen, range->filled);

	range->filled += more;
	WRITE_ONCE(filled, filled + more);
	if (range->prefaulted)
		untouched -= min(untouched, more);
	/* A prefaulted range counts against the bound, so it gets every chance. */
	if (range->filled == range->size ||
	    (range->filled && !more && !range->prefaulted))
		range->size = 0;
	return more;
}

static size_t sample_ranges(void *own)
{
	size_t found = 0;

	for (struct range *range = ranges; range < ranges + NR_RANGES; range++)
		found += range->size ? sample_range(range, own) : 0;
	return found;
}

/* As it is forgotten. */
static void judge_range(const struct range *range)
{
	if (range->prefaulted && range->filled <= range->size / UNTOUCHED_SHARE)
		wasted = true;
}

/* A free slot, or else the next in turn. */
static struct range *range_slot(void)
{
	struct range *range;

	for (range = ranges; range < ranges + NR_RANGES; range++)
		if (!range->size)
			return range;
	range = &ranges[next_range++ % NR_RANGES];
	judge_range(range);
	return range;
}

static void add_range(void *start, size_t size, bool prefaulted)
{
	if (size)
		*range_slot() = (struct range){ start, size, 0, prefaulted };
	if (prefaulted)
		untouched += size;
}

static bool try_enter(void)
{
	size_t gone;

	if (atomic_xchg(&busy, true))
		return false;
	/* The worst case: that all of it was filled. */
	gone = atomic_long_xchg(&released, 0);
	WRITE_ONCE(filled, filled - min(filled, gone));
	ever_released += gone;
	return true;
}

static void leave(void)
{
	atomic_xchg(&busy, false);
}

/* Faults count what has gone since, and the peak may be a parent's. */
static size_t touched(void)
{
	size_t peak, faulted = os_faulted(&peak);

	faulted -= min(faulted, ever_released);
	return max(filled, min(filled + faulted, peak - min(peak, untouched)));
}

/* Grants a multiple of @unit. */
static size_t grant(void *start, size_t size, size_t unit, void *own)
{
	size_t granted = 0;

	if (!try_enter())
		return 0;
	if (backoff_is_over(&sampling)) {
		bool filling = sample_ranges(own) >= HUGEPAGE_SIZE / 2;
		size_t most = touched() / UNTOUCHED_SHARE +
			      min(2 * filled, HEAD_START);

		wasted &= !filling;
		most -= wasted ? most : min(most, untouched);
		granted = min(size, most) / unit * unit;
		backoff_settle(&sampling, granted || filling);
	}
	add_range(start, granted, true);
	add_range(start + granted, size - granted, false);
	leave();
	return granted;
}

size_t prefault_allowance(void *start, size_t size, void *own)
{
	return grant(start, size, HUGEPAGE_SIZE, own);
}

bool prefault_allows_all(void *start, size_t size)
{
	return grant(start, size, size, start);
}

void prefault_observe(void *start, size_t size)
{
	if (!try_enter())
		return;
	add_range(start, size, false);
	leave();
}

static size_t overlap(const struct range *range, void *start, size_t size)
{
	void *from, *to;

	if (!range->size)
		return 0;
	from = max(start, range->start);
	to = min(start + size, range->start + range->size);
	return from < to ? to - from : 0;
}

/* @gone bytes of it are about to go: any of those may have been untouched. */
static void drop_range(struct range *range, size_t gone)
{
	size_t size = range->size, staying = size - gone;

	if (range->prefaulted) {
		sample_range(range, NULL);
		judge_range(range);
		size -= range->filled;
		untouched -= min(untouched, size - min(size, staying));
	}
	/* Reading it later would leave a page table, which keeps a huge page out. */
	range->size = 0;
}

void prefault_forget(void *start, size_t size, size_t resident,
		     size_t remaining)
{
	if (try_enter()) {
		for (int i = 0; i < NR_RANGES; i++) {
			size_t common = overlap(&ranges[i], start, size);

			if (common)
				drop_range(&ranges[i], resident ? common : 0);
		}
		untouched = min(untouched, remaining);
		leave();
	}
	atomic_long_add(resident, &released);
}

size_t prefault_filled(void)
{
	return READ_ONCE(filled);
}
