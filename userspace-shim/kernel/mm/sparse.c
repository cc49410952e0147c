// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Dirty pages are taken to be resident, but those of a sparse block mostly are
 * not. Keeping them for the next round saves nothing unless that touches the same
 * places; otherwise each round makes more of them resident. So if reusing them goes
 * on faulting, they go back. glibc trims such a heap too.
 */
#include <linux/sizes.h>

#include "../os/os.h"
#include "backoff.h"
#include "prefault.h"
#include "reclaim.h"
#include "sparse.h"

/* Nobody waits: a thread that finds another at it skips its look. */
static atomic_t busy;
static atomic_long_t fresh_bytes;
static struct backoff looks;
static size_t last_faulted, unsaved;

/*
 * Whether reuse has cost enough faults to have added 1 MiB, or 1/16 of what is
 * filled. The process's peak would not do, since it may be a large parent's.
 */
static bool reuse_faults(void)
{
	size_t peak, faulted = os_faulted(&peak);
	size_t faults = last_faulted ? faulted - last_faulted : 0;

	last_faulted = faulted;
	backoff_settle(&looks, faults);
	unsaved += faults -
		   min_t(size_t, faults, atomic_long_xchg(&fresh_bytes, 0));
	return unsaved > max_t(size_t, SZ_1M, prefault_filled() / 16);
}

/* The longest run stands for them. The first few are kept anyway, and fill up. */
static bool dirty_pages_are_sparse(void)
{
	size_t size = 0, dirty = 0;
	void *start = NULL;
	struct run *run;

	spin_lock(&zone.lock);
	run = run_longest(&zone.dirty_runs);
	if (run) {
		start = page_start(segment_of(run), run->first);
		size = run->pages * PAGE_SIZE;
		dirty = run->dirty * PAGE_SIZE;
	}
	spin_unlock(&zone.lock);
	return size >= WORTH_A_CALL &&
	       prefault_sample(start, size) < dirty - dirty / 4;
}

void sparse_note_alloc(size_t size, size_t fresh)
{
	if (fresh)
		atomic_long_add(fresh, &fresh_bytes);
	if (fresh || size <= SZ_32K || !reclaim_keeps_rounds() ||
	    atomic_xchg(&busy, true))
		return;
	if (backoff_is_over(&looks) && reuse_faults()) {
		unsaved = 0;
		if (READ_ONCE(zone.stay_mapped) || dirty_pages_are_sparse())
			reclaim_forget_rounds();
	}
	atomic_xchg(&busy, false);
}
