// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar race: is an allocator worth it for this command?
 *
 * Timings on a shared machine swing by more than allocators differ, so only the
 * two runs of one round are ever compared. In a duel they start together on one
 * core, alternate every few milliseconds and meet the same noise. In turns they
 * follow each other, and the order changes every round to cancel drift.
 *
 * A contender runs all its rounds in a row, after an untimed one, because a
 * huge page is cheap only if some process has just freed it, as in a build.
 */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "../common/commands.h"
#include "race.h"
#include "../common/text.h"

/* A shorter command gets too few time slices for a duel to share noise. */
#define DUEL_LEAST_SECONDS 0.05
/* A command that keeps more cores busy than this needs more than a duel's. */
#define DUEL_MOST_CORES 1.25

/* Unless told, a match gets about this long, within these many rounds. */
#define MATCH_SECONDS 10
#define DUEL_LEAST_ROUNDS 6
#define TURNS_LEAST_ROUNDS 10
#define MOST_ROUNDS 300

/* Identical sides differ by this much, however many rounds they run. */
#define TIME_RESOLUTION 0.002
#define MEMORY_RESOLUTION 0.005

/* rusage counts in microseconds and KiB; a count of 0 has no logarithm. */
#define LEAST_VALUE 1e-6

static struct sample trial_run(const struct race *race, struct contender *c)
{
	struct sample trial;

	if (race->compares_output) {
		output_record(race, c, &trial);
		output_compare(race, c);
	} else {
		run_prepare(race);
		run_once(race, c, -1, &trial);
	}
	return trial;
}

static bool suits_duel(const struct sample *trial)
{
	return trial->cpu >= DUEL_LEAST_SECONDS &&
	       trial->cpu <= trial->wall * DUEL_MOST_CORES;
}

/* Trial runs settle what the options left open, and fill the page cache. */
static void plan(struct race *race)
{
	struct sample trial;
	double least, round, longest;
	bool duel;

	if (race->method && race->rounds && !race->compares_output)
		return;
	report_progress(race, NULL, 0);
	trial = trial_run(race, race->baseline);
	duel = suits_duel(&trial);
	longest = trial.wall;
	for_each_contender(c, race) {
		if (!c->races || !(race->of_commands || race->compares_output))
			continue;
		trial = trial_run(race, c);
		duel &= suits_duel(&trial);
		longest = fmax(longest, trial.wall);
	}
	if (!race->method)
		race->method = duel ? METHOD_DUEL : METHOD_TURNS;
	if (race->rounds)
		return;
	least = race->method == METHOD_DUEL ? DUEL_LEAST_ROUNDS :
					      TURNS_LEAST_ROUNDS;
	round = 2 * (longest + race->idle);
	/* An even number, so that each side goes first equally often. */
	race->rounds = fmin(fmax(MATCH_SECONDS / round, least), MOST_ROUNDS);
	race->rounds &= ~1U;
}

static double time_of(const struct race *race, const struct sample *sample)
{
	return fmax(race->method == METHOD_DUEL ? sample->cpu : sample->wall,
		    LEAST_VALUE);
}

static double memory_of(const struct race *race, const struct sample *sample)
{
	(void)race;
	return fmax(sample->peak, LEAST_VALUE);
}

static struct score score(const struct race *race, const struct round *rounds,
			  double (*measure)(const struct race *,
					    const struct sample *),
			  double resolution)
{
	unsigned int n = race->rounds;
	double *ratios = resize_array(NULL, 3 * n, sizeof(*ratios));
	double *baseline = ratios + n, *contender = baseline + n;
	struct score result;

	for (unsigned int i = 0; i < n; i++) {
		baseline[i] = measure(race, &rounds[i].baseline);
		contender[i] = measure(race, &rounds[i].contender);
		ratios[i] = contender[i] / baseline[i];
	}
	result.ratio = interval_of(ratios, n);
	result.baseline = interval_of(baseline, n).value;
	result.contender = interval_of(contender, n).value;
	result.verdict = interval_verdict(&result.ratio, resolution);
	free(ratios);
	return result;
}

static void match(const struct race *race, struct contender *c)
{
	c->rounds = resize_array(NULL, race->rounds, sizeof(*c->rounds));
	for (int i = -race->warmup; i < (int)race->rounds; i++) {
		report_progress(race, c, i);
		run_round(race, c, i < 0 ? 0 : race->idle, !(i & 1),
			  &c->rounds[i < 0 ? 0 : i]);
	}
	c->time = score(race, c->rounds, time_of, TIME_RESOLUTION);
	c->memory = score(race, c->rounds, memory_of, MEMORY_RESOLUTION);
}

int race_main(int argc, char **argv)
{
	static struct race race;

	if (argc == 2 && !strcmp(argv[1], "--probe"))
		return field_probe();
	race_parse(&race, argc, argv);
	runs_begin();
	if (race.of_commands)
		commands_check(&race);
	else
		field_check(&race);
	if (race.cpu >= 0)
		runs_pin(race.cpu);
	plan(&race);
	if (race.cpu < 0 && race.method == METHOD_DUEL) {
		race.cpu = sched_getcpu();
		runs_pin(race.cpu);
	}

	for_each_contender(c, &race)
		if (c->races)
			match(&race, c);
	report_progress_end();
	if (race.json)
		report_json(&race);
	else
		report_table(&race);
	return 0;
}
