/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A run cache keeps a few free runs of pages for one CPU, under its local lock.
 * It holds up to a share of what it has had to take from the page allocator, and
 * is emptied when it would overflow. So a loop soon stops going to the page
 * allocator, while a CPU that only frees keeps next to nothing.
 */
#ifndef ASHLAR_CORE_RUN_CACHE_H
#define ASHLAR_CORE_RUN_CACHE_H

#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/uio.h>

#include <core/base/tuning.h>

struct run_cache {
	size_t bytes;
	/*
	 * The caller adds to this the bytes that it had to take from the page
	 * allocator.
	 */
	size_t taken;
	unsigned int nr_runs;
	struct kvec runs[STOCK_RUNS];
};

/* Returns the most bytes that @cache may hold. */
static inline size_t run_cache_bound(const struct run_cache *cache)
{
	return clamp_t(size_t, cache->taken / STOCK_SHARE, MIN_STOCK,
		       MAX_STOCK);
}

/* Takes *@size bytes off the front of @run, or all that it has. */
static inline void *run_cut(struct kvec *run, size_t *size)
{
	*size = min(*size, run->iov_len);
	run->iov_len -= *size;
	run->iov_base += *size;
	return run->iov_base - *size;
}

/*
 * Takes *@size bytes from the shortest run that has them, or else all of the
 * longest run. Returns NULL if that would be less than @least.
 */
static __always_inline void *run_cache_take(struct run_cache *cache,
					    size_t least, size_t *size)
{
	struct kvec *best = NULL;
	void *start;

	for (unsigned int i = cache->nr_runs; i--;) {
		size_t length = cache->runs[i].iov_len;

		if (!best ||
		    (best->iov_len < *size && length > best->iov_len) ||
		    (length >= *size && length < best->iov_len))
			best = &cache->runs[i];
	}
	if (!best || best->iov_len < least ||
	    (!STOCK_CUTS_RUNS && best->iov_len != *size))
		return NULL;
	start = run_cut(best, size);
	cache->bytes -= *size;
	if (!best->iov_len)
		*best = cache->runs[--cache->nr_runs];
	return start;
}

/*
 * Moves all runs to @out, and returns how many there were. The bound falls by
 * less than refilling will raise it, so a loop's cache grows until the loop
 * fits.
 */
static inline unsigned int run_cache_empty(struct run_cache *cache,
					   struct kvec *out)
{
	unsigned int count = cache->nr_runs;

	memcpy(out, cache->runs, count * sizeof(*out));
	cache->taken -= min(cache->taken, cache->bytes / 2);
	cache->nr_runs = 0;
	cache->bytes = 0;
	return count;
}

/*
 * Keeps @run, joined with its neighbours. What does not fit is moved to @out
 * for the caller to free, and the number of those runs is returned.
 */
static __always_inline unsigned int run_cache_put(struct run_cache *cache,
						  struct kvec run,
						  struct kvec *out)
{
	size_t bound = run_cache_bound(cache);
	unsigned int count = 0;

	if (run.iov_len > bound) {
		*out = run;
		return 1;
	}
	if (cache->nr_runs == STOCK_RUNS || cache->bytes + run.iov_len > bound)
		count = run_cache_empty(cache, out);
	cache->bytes += run.iov_len;
	for (unsigned int i = cache->nr_runs; STOCK_CUTS_RUNS && i--;) {
		struct kvec *other = &cache->runs[i];

		if (other->iov_base + other->iov_len != run.iov_base &&
		    run.iov_base + run.iov_len != other->iov_base)
			continue;
		run.iov_base = min(run.iov_base, other->iov_base);
		run.iov_len += other->iov_len;
		*other = cache->runs[--cache->nr_runs];
	}
	cache->runs[cache->nr_runs++] = run;
	return count;
}

#endif /* ASHLAR_CORE_RUN_CACHE_H */
