/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the model-based suites share: seeds, injected failures and verdicts. */
#ifndef ASHLAR_KUNIT_MODEL_H
#define ASHLAR_KUNIT_MODEL_H

#include <core/base/limit.h>
#include <core/base/shadow.h>
#include <linux/moduleparam.h>

#include "support.h"

/* The kernel that runs KUnit has a checker, and is emulated too. */
#define MODEL_SEEDS (ASHLAR_SHADOWED ? 2 : 8)
#define MODEL_STEPS (ASHLAR_SHADOWED ? 5000 : 40000)

struct trial {
	struct kunit *test;
	size_t seed;
	u64 state;
	unsigned int step;
	bool failed;
	/* Allocations may fail only while this is not 0. */
	size_t limit;
};

/* If set, the only seed to run: seed=N for the module, or ASHLAR_SEED=N. */
static size_t chosen_seed;

static int seed_set(const char *value, const struct kernel_param *param)
{
	return ashlar_parse_size(value, &chosen_seed);
}

static const struct kernel_param_ops seed_ops = { .set = seed_set };
module_param_cb(seed, &seed_ops, NULL, 0);

static inline bool trial_check(struct trial *trial, bool holds,
			       const char *claim, int line)
{
	if (!holds && !trial->failed) {
		KUNIT_FAIL(trial->test, "seed %zu, step %u, line %d: %s",
			   trial->seed, trial->step, line, claim);
		trial->failed = true;
	}
	return holds;
}

/* Only the first failure is told. The trial then ends, and cleans up. */
#define CHECK(trial, claim) trial_check(trial, claim, #claim, __LINE__)

static inline size_t pick(struct trial *trial, size_t below)
{
	return support_random(&trial->state) % below;
}

static inline bool one_in(struct trial *trial, size_t count)
{
	return !pick(trial, count);
}

/* Each order of magnitude below 2^@bits is as likely as the next. */
static inline size_t pick_size(struct trial *trial, unsigned int bits)
{
	return pick(trial, 2UL << pick(trial, bits));
}

/* For a fifth of the time, leaves room for only a few pages more, or none. */
static inline void inject_failures(struct trial *trial)
{
	if (trial->step % 16)
		return;
	trial->limit = 0;
	if (one_in(trial, 5))
		trial->limit = one_in(trial, 2) ? 1 :
						  support_stats().held + 1 +
							  pick_size(trial, 18);
	ashlar_set_limit(trial->limit);
}

static inline void stop_failures(struct trial *trial)
{
	trial->limit = 0;
	ashlar_set_limit(0);
}

static inline bool overlap(const void *a, size_t a_size, const void *b,
			   size_t b_size)
{
	return a_size && b_size && a < b + b_size && b < a + a_size;
}

static inline void run_trials(struct kunit *test, void (*fn)(struct trial *))
{
	size_t old_limit = ashlar_set_limit(0);

	for (size_t i = 1; i <= (chosen_seed ? 1 : MODEL_SEEDS); i++) {
		struct trial trial = { .test = test, .seed = chosen_seed ?: i };

		/* Beforehand, in case the trial ends in a crash. */
		kunit_info(test, "seed %zu\n", trial.seed);
		trial.state = trial.seed;
		fn(&trial);
	}
	ashlar_set_limit(old_limit);
}

#endif /* ASHLAR_KUNIT_MODEL_H */
