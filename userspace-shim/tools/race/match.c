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

/*
 * A run has skipped its work if its CPU time is under a fifth of the first run's
 * time outside the kernel, which cold caches and cold pages do not swell. Where a
 * server does the work, only elapsed time tells, and that is far less steady. A
 * first run shorter than the least given here proves nothing.
 */
#define SKIPPED_CPU_FACTOR 5
#define SKIPPED_CPU_LEAST 0.02
#define SKIPPED_WALL_FACTOR 20
#define SKIPPED_WALL_LEAST 0.5

/* rusage counts in microseconds and KiB; a count of 0 has no logarithm. */
#define LEAST_VALUE 1e-6

static struct sample trial_run(const struct race *race, struct contender *c)
{
	struct sample trial;

	if (race->compares_output) {
		output_record(race, c, &trial);
		output_compare(race, c);
	} else {
		run_prepare(race, 0);
		run_once(race, c, -1, &trial);
	}
	c->first = trial;
	return trial;
}

/* The jobs of a build do the same work on one core as on many. */
static bool suits_duel(const struct race *race, const struct sample *trial)
{
	return trial->cpu >= DUEL_LEAST_SECONDS &&
	       (race->scratch || trial->cpu <= trial->wall * DUEL_MOST_CORES);
}

/* Trial runs settle what the options left open, and fill the page cache. */
static void plan(struct race *race)
{
	struct sample trial;
	double least, wall, cpu;
	bool duel;

	if (race->method && race->rounds && !race->compares_output)
		return;
	progress_trial(race);
	trial = trial_run(race, race->baseline);
	duel = suits_duel(race, &trial);
	wall = trial.wall;
	cpu = trial.cpu;
	for_each_contender(c, race) {
		if (!c->races || !(race->of_commands || race->compares_output))
			continue;
		trial = trial_run(race, c);
		duel &= suits_duel(race, &trial);
		wall = fmax(wall, trial.wall);
		cpu = fmax(cpu, trial.cpu);
	}
	if (!race->method)
		race->method = duel ? METHOD_DUEL : METHOD_TURNS;
	if (race->method == METHOD_DUEL)
		race->expected_round = fmax(2 * cpu, wall) + race->idle;
	else
		race->expected_round = 2 * (wall + race->idle);
	if (race->rounds)
		return;
	least = race->method == METHOD_DUEL ? DUEL_LEAST_ROUNDS :
					      TURNS_LEAST_ROUNDS;
	/* An even number, so that each side goes first equally often. */
	race->rounds = fmin(fmax(MATCH_SECONDS / race->expected_round, least),
			    MOST_ROUNDS);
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

/* A build that is not cleaned does its work once, and then only starts and ends. */
static void require_same_work(const struct race *race, struct contender *c,
			      const struct sample *run)
{
	const struct sample *first = &c->first;
	bool by_cpu, by_wall;

	if (!first->wall)
		c->first = *run;
	by_cpu = first->user >= SKIPPED_CPU_LEAST &&
		 run->cpu * SKIPPED_CPU_FACTOR < first->user;
	by_wall = first->wall >= SKIPPED_WALL_LEAST && !first->read_disk &&
		  run->wall * SKIPPED_WALL_FACTOR < first->wall;
	if (race->unchecked || !(by_cpu || by_wall))
		return;
	progress_end();
	complain(
		"%s took %.3f s of %s time in its trial run on %s, but only %.3f s in a later one, which seems to have had nothing left to do",
		*c->command, by_cpu ? first->cpu : first->wall,
		by_cpu ? "CPU" : "elapsed", c->name,
		by_cpu ? run->cpu : run->wall);
	complain(
		"start every build afresh with --scratch or --prepare; if a cache was meant to fill, race again now that it is full");
	if (race->json)
		report_json_failure(c->name);
	exit(1);
}

static void match(const struct race *race, struct contender *c)
{
	c->rounds = resize_array(NULL, race->rounds, sizeof(*c->rounds));
	for (int i = -race->warmup; i < (int)race->rounds; i++) {
		struct round *round = &c->rounds[i < 0 ? 0 : i];
		bool swap = !(i & 1);

		progress_round(race, c, i);
		run_round(race, c, i < 0 ? 0 : race->idle, swap, round);
		/* In the order of the runs, as both sides may be one contender. */
		if (swap)
			require_same_work(race, c, &round->contender);
		require_same_work(race, race->baseline, &round->baseline);
		if (!swap)
			require_same_work(race, c, &round->contender);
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
	if (race.scratch)
		scratch_begin(&race);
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
	progress_end();
	if (race.json)
		report_json(&race);
	else
		report_table(&race);
	return 0;
}
