// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ASHLAR_BACKGROUND. Every two seconds, a thread frees the heaps of threads
 * that have made no call since last time, and the pages that nobody has needed.
 * After two quiet periods it gives back all that is free, and sleeps until
 * there is more.
 */
#include <core/base/home.h>
#include <core/cpu/reclaim.h>
#include <core/slab/pool.h>
#include <linux/errno.h>
#include <linux/moduleparam.h>
#include <tuning.h>

#include "../../shim/home/hooks.h"
#include "../../shim/kernel/mm/decay.h"
#include "../../shim/kernel/mm/page_alloc.h"
#include "../../shim/kernel/os/word.h"
#include "../../shim/kernel/sched/timer.h"

static bool return_memory(void)
{
	static bool was_quiet;
	bool quiet, done;

	ashlar_reclaim_idle();
	quiet = !decay_idle();
	done = quiet && was_quiet;
	was_quiet = quiet && !done;
	if (done)
		pages_trim();
	ashlar_home_publish();
	return !done;
}

static void start_if_useful(void)
{
	if (decay_is_pending() || READ_ONCE(ashlar_any_sparse))
		timer_start();
}

static int background_set(const char *value, const struct kernel_param *param)
{
	static const char words[][8] = { "0",	"1",  "no",    "yes",
					 "off", "on", "false", "true" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!says_word(value, words[i]))
			continue;
		if (i % 2 && !background_hook) {
			timer_init(return_memory, DECAY_SECONDS);
			WRITE_ONCE(background_hook, start_if_useful);
		}
		return 0;
	}
	return -EINVAL;
}

static const struct kernel_param_ops background_ops = { .set = background_set };

module_param_cb(background, &background_ops, NULL, 0);
MODULE_PARM_DESC(background, "A background thread returns free memory");
