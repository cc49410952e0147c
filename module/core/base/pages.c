// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Takes pages from the page allocator and returns them, within the limit. */
#include "faults.h"
#include "limit.h"
#include "pages.h"
#include "shadow.h"
#include "tuning.h"

#ifdef CONFIG_FAILSLAB
DECLARE_FAULT_ATTR(ashlar_faults);
#endif

void *ashlar_pages_get_on(int node, size_t size, gfp_t gfp)
{
	if (!ashlar_charge_gfp(size, gfp))
		return NULL;
	return ashlar_settle(size, alloc_pages_exact_nid(node, size,
							 gfp & ~GFP_HINTS));
}

void ashlar_pages_put(void *start, size_t size)
{
	ashlar_runs_put(&(struct kvec){ start, size }, 1);
}

unsigned int ashlar_runs_get(struct kvec *runs, unsigned int most, size_t least,
			     size_t total)
{
	unsigned int count;
	size_t size = 0;

	if (!STOCK_CUTS_RUNS || !ashlar_charge(total))
		return 0;
	count = ashlar_home_alloc_runs(runs, most, least, total);
	for (const struct kvec *run = runs; run < runs + count; run++) {
		ashlar_shadow(run->iov_base, run->iov_len, ASHLAR_ACCESS_OPEN);
		size += run->iov_len;
	}
	if (size < total)
		ashlar_settle(total - size, NULL);
	ashlar_settle(size, runs);
	return count;
}

size_t ashlar_runs_put(const struct kvec *runs, unsigned int count)
{
	size_t size = 0;

	if (!count)
		return 0;
	for (const struct kvec *run = runs; run < runs + count; run++) {
		ashlar_shadow(run->iov_base, run->iov_len, ASHLAR_ACCESS_OPEN);
		size += run->iov_len;
		if (!STOCK_CUTS_RUNS)
			free_pages_exact(run->iov_base, run->iov_len);
	}
	if (STOCK_CUTS_RUNS)
		ashlar_home_free_runs(runs, count);
	ashlar_uncharge(size);
	return size;
}
