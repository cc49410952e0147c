// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --against: which jobs grew between two runs, and in which stacks. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/json.h"
#include "../common/text.h"
#include "../stacks/profile.h"
#include "build.h"
#include "pairs.h"

/* Peaks are right to within this, so a smaller change is none. */
#define NOISE (2 << 20)

/* How many rows of each kind are shown, unless more are over the limit. */
#define TOP_CHANGES 10
#define TOP_OTHERS 3

/* The stacks of so many jobs are compared, and so many shown. */
#define JOBS_WITH_STACKS 3
#define TOP_CHAINS 4

/* The columns before a job, and before a chain. */
#define ROW_WIDTH 46
#define CHANGE_WIDTH 14

enum verdict {
	GREW,
	SHRANK,
	IS_NEW,
	IS_GONE,
	IS_SAME,
	NR_VERDICTS,
};

struct comparison {
	struct ranking old, new;
	struct pair *pairs; /* by verdict, and then the largest change first */
	size_t count, nr_over, nr_with[NR_VERDICTS];
	double allowed; /* in percent */
};

static int64_t peak_of(const struct process *process)
{
	return process ? MIN(process_peak(process), INT64_MAX / 2) : 0;
}

static int64_t change_of(const struct pair *pair)
{
	return peak_of(pair->new) - peak_of(pair->old);
}

static enum verdict verdict_of(const struct pair *pair)
{
	if (!pair->old || !pair->new)
		return pair->old ? IS_GONE : IS_NEW;
	if (llabs(change_of(pair)) <= NOISE)
		return IS_SAME;
	return change_of(pair) > 0 ? GREW : SHRANK;
}

static double percent(int64_t change, uint64_t before)
{
	return 100.0 * change / MAX(before, 1);
}

static bool is_over(const struct comparison *c, const struct pair *pair)
{
	return c->allowed >= 0 && verdict_of(pair) == GREW &&
	       percent(change_of(pair), peak_of(pair->old)) > c->allowed;
}

static int by_verdict(const void *left, const void *right)
{
	int64_t a = llabs(change_of(left)), b = llabs(change_of(right));

	return (int)verdict_of(left) - (int)verdict_of(right) ?:
								(a < b) - (a > b);
}

/* Returns whether the process has stacks. */
static bool add_stacks(struct chains *chains, const struct process *process,
		       int sign, size_t room, uint32_t *interval)
{
	struct profile profile;
	bool sampled;

	profile_init(&profile, AT_PEAK);
	sampled = process->path && stacks_read(&profile, process->path) &&
		  profile.nr_processes;
	if (sampled) {
		profile_symbolize(&profile);
		profile_add_chains(&profile, room, sign, chains);
		*interval = MAX(*interval, profile.interval);
	}
	profile_free(&profile);
	return sampled;
}

/* Returns how many of the first @chains grew by more than one sample. */
static size_t compare_stacks(const struct pair *pair, size_t room,
			     struct chains *chains)
{
	uint32_t interval = 0;
	size_t count = 0;

	/* A heap that was too small for a file had next to nothing. */
	if (!add_stacks(chains, pair->new, 1, room, &interval) ||
	    !(add_stacks(chains, pair->old, -1, room, &interval) ||
	      pair->old->seen.obstacle == OBSTACLE_SMALL_HEAP))
		return 0;
	chains_rank(chains);
	while (count < MIN(chains->ranked.count, TOP_CHAINS) &&
	       ((struct chain *)chains->ranked.entries[count])->bytes >
		       interval)
		count++;
	return count;
}

static void put_change(FILE *out, int64_t change)
{
	char *text = text_format("%c%s", change < 0 ? '-' : '+',
				 text_bytes(llabs(change)).text);

	fprintf(out, " %11s", text);
	free(text);
}

static void put_row(const struct view *view, const struct comparison *c,
		    const struct pair *pair)
{
	FILE *out = view->out;

	fprintf(out, " %10s",
		pair->old ? text_bytes(peak_of(pair->old)).text : "-");
	fprintf(out, " %10s",
		pair->new ? text_bytes(peak_of(pair->new)).text : "-");
	put_change(out, change_of(pair));
	if (pair->old && pair->new)
		fprintf(out, " %+7.1f%%",
			percent(change_of(pair), peak_of(pair->old)));
	else
		fprintf(out, " %8s", pair->old ? "gone" : "new");
	fputs(is_over(c, pair) ? " ! " : "   ", out);
	table_label(out, pair->new ?: pair->old,
		    view->columns - MIN(view->columns, ROW_WIDTH));
	fputc('\n', out);
}

static void put_rows(const struct view *view, const struct comparison *c)
{
	size_t shown[NR_VERDICTS] = {};
	bool has_heading = false;

	for (const struct pair *pair = c->pairs; pair < c->pairs + c->count;
	     pair++) {
		enum verdict verdict = verdict_of(pair);

		if (!is_over(c, pair) &&
		    (llabs(change_of(pair)) <= NOISE ||
		     shown[verdict] >=
			     (verdict == GREW ? TOP_CHANGES : TOP_OTHERS)))
			continue;
		if (!has_heading)
			fprintf(view->out, "\n %10s %10s %11s %8s   JOB\n",
				"OLD PEAK", "NEW PEAK", "CHANGE", "");
		has_heading = true;
		shown[verdict]++;
		put_row(view, c, pair);
	}
}

static void put_stacks(const struct view *view, const struct pair *pair)
{
	struct chains chains = {};
	size_t count = compare_stacks(
		pair, view->columns - MIN(view->columns, CHANGE_WIDTH),
		&chains);
	int64_t collected = pair->new->memory.collected_at_peak -
			    pair->old->memory.collected_at_peak;

	if (count || collected > NOISE) {
		fputs("\nWhat grew in ", view->out);
		table_label(view->out, pair->new, view->columns / 2);
		fputs(":\n", view->out);
	}
	if (collected > NOISE) {
		put_change(view->out, collected);
		fputs("  gcc's collected heap, which has no stacks\n",
		      view->out);
	}
	for (size_t i = 0; i < count; i++) {
		const struct chain *chain = chains.ranked.entries[i];

		put_change(view->out, chain->bytes);
		fputs("  ", view->out);
		text_terminal(view->out, chain->text);
		fputc('\n', view->out);
	}
	chains_free(&chains);
}

static void put_table(const struct view *view, const struct comparison *c)
{
	const size_t *with = c->nr_with;
	FILE *out = view->out;

	if (c->old.build && c->new.build) {
		uint64_t old = c->old.build->worst->bytes,
			 new = c->new.build->worst->bytes;

		fprintf(out,
			"The build's worst moment went from %s to %s (%+.1f%%).\n",
			text_bytes(old).text, text_bytes(new).text,
			percent(new - old, old));
	}
	fprintf(out,
		"Jobs: %zu grew, %zu shrank, %zu stayed within %s, %zu new, %zu gone.\n",
		with[GREW], with[SHRANK], with[IS_SAME], text_bytes(NOISE).text,
		with[IS_NEW], with[IS_GONE]);
	put_rows(view, c);
	for (size_t i = 0; i < MIN(with[GREW], JOBS_WITH_STACKS); i++)
		put_stacks(view, &c->pairs[i]);
	if (c->nr_over)
		fprintf(out, "\n%zu job%s (!) grew by more than %g%%.\n",
			c->nr_over, c->nr_over == 1 ? "" : "s", c->allowed);
}

static void json_stacks(struct json *json, const struct pair *pair)
{
	struct chains chains = {};
	size_t count = compare_stacks(pair, SIZE_MAX, &chains);

	json_array(json, "stacks");
	for (size_t i = 0; i < count; i++) {
		const struct chain *chain = chains.ranked.entries[i];

		json_object(json, NULL);
		json_name(json, "functions", chain->text);
		json_number(json, "growth", chain->bytes);
		json_end(json);
	}
	json_end(json);
	chains_free(&chains);
}

static void json_known(struct json *json, const char *key, bool known,
		       uint64_t value)
{
	if (known)
		json_number(json, key, value);
	else
		json_string(json, key, NULL);
}

static void put_json(FILE *out, const struct comparison *c)
{
	struct json json = { .out = out };

	json_object(&json, NULL);
	json_known(&json, "old_peak", c->old.build,
		   c->old.build ? c->old.build->worst->bytes : 0);
	json_known(&json, "new_peak", c->new.build,
		   c->new.build ? c->new.build->worst->bytes : 0);
	json_array(&json, "jobs");
	for (size_t i = 0; i < c->count; i++) {
		const struct pair *pair = &c->pairs[i];
		const struct process *process = pair->new ?: pair->old;

		json_object(&json, NULL);
		json_string(&json, "job", process->job);
		json_words(&json, "command", process->command);
		json_known(&json, "old_peak_rss", pair->old,
			   peak_of(pair->old));
		json_known(&json, "new_peak_rss", pair->new,
			   peak_of(pair->new));
		json_bool(&json, "over", is_over(c, pair));
		if (i < MIN(c->nr_with[GREW], JOBS_WITH_STACKS))
			json_stacks(&json, pair);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
}

/* A comparison that has nothing to compare must not let a CI run pass. */
static bool read_run(struct ranking *ranking, const char *path)
{
	bool all_read = ranking_read(ranking, path);

	if (all_read && !ranking->count)
		complain(
			"%s holds no run; make one with \"ashlar heap --keep DIR\"",
			path);
	return all_read && ranking->count;
}

int compare_runs(const struct view *view, const char *old, const char *new,
		 double allowed)
{
	struct comparison c = { .allowed = allowed };
	int status = EXIT_TROUBLE;

	if (read_run(&c.old, old) && read_run(&c.new, new)) {
		c.pairs = pair_jobs(&c.old, &c.new, &c.count);
		qsort(c.pairs, c.count, sizeof(*c.pairs), by_verdict);
		for (size_t i = 0; i < c.count; i++) {
			c.nr_with[verdict_of(&c.pairs[i])]++;
			c.nr_over += is_over(&c, &c.pairs[i]);
		}
		if (view->json)
			put_json(view->out, &c);
		else
			put_table(view, &c);
		status = c.nr_over ? 1 : 0;
		if (c.nr_with[IS_NEW] + c.nr_with[IS_GONE] == c.count) {
			complain("the two runs have no job in common");
			status = EXIT_TROUBLE;
		}
	}
	free(c.pairs);
	ranking_free(&c.old);
	ranking_free(&c.new);
	return status;
}
