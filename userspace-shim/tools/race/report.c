// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What ashlar race prints: its results, as a table or as JSON. */
#include <math.h>
#include <string.h>

#include "race.h"
#include "../common/json.h"
#include "../common/text.h"

/* Raised when a key changes its meaning or goes; new keys may come at will. */
#define JSON_VERSION 1

/* Allocators often differ by this much, so a wider margin settles nothing. */
#define WIDE_MARGIN 0.03

#define NO_DIFFERENCE "no measurable difference"

/* Indexed by verdict + 1. */
static const char *const time_words[] = { "faster", NO_DIFFERENCE, "slower" };
static const char *const memory_words[] = { "less", NO_DIFFERENCE, "more" };

static void put_heading(const struct race *race, const struct contender *first)
{
	double time = first->time.baseline;

	if (race->method == METHOD_DUEL)
		printf("CPU time in %u duels on one core", race->rounds);
	else
		printf("Elapsed time in %u rounds of turns", race->rounds);
	if (race->idle)
		printf(", cold (%g s idle).\n", race->idle);
	else
		puts(", warm.");
	fputs("Ratios to ", stdout);
	text_terminal(stdout, race->baseline->name);
	printf(" (%.3g %s, %.1f MiB), with 95%% confidence intervals.\n\n",
	       time < 1 ? time * 1e3 : time, time < 1 ? "ms" : "s",
	       first->memory.baseline / (1 << 20));
}

static void put_ratio(const struct interval *ratio)
{
	printf("  %.3f [%.3f, %.3f]", ratio->value, ratio->low, ratio->high);
}

static void put_change(const struct score *score, const char *what)
{
	printf("%.1f%% %s %s", fabs(score->ratio.value - 1) * 100,
	       score->verdict < 0 ? "less" : "more", what);
}

static void put_verdict(const struct contender *c)
{
	fputs("  ", stdout);
	if (c->time.verdict)
		put_change(&c->time, "time");
	else
		fputs(c->memory.verdict ? NO_DIFFERENCE " in time" :
					  NO_DIFFERENCE,
		      stdout);
	if (c->memory.verdict) {
		fputs(", ", stdout);
		put_change(&c->memory, "memory");
	}
	putchar('\n');
}

static void put_output_check(const struct race *race)
{
	size_t size = race->baseline->digest.size;

	if (!race->compares_output)
		puts("\nOutputs were not compared.");
	else if (size)
		printf("\nAll wrote the same %zu bytes.\n", size);
	else
		puts("\nThere was no output to compare. --output names a file for that.");
}

void report_table(const struct race *race)
{
	const struct contender *first = NULL;
	const char *gap = "\n";
	bool vague = false;
	int width = 0;

	for_each_contender(c, race) {
		if (!c->races)
			continue;
		first = first ?: c;
		width = fmax(width, strlen(c->name));
	}
	put_heading(race, first);
	printf("%*s  %-20s  %s\n", width, "", "time", "peak memory");
	for_each_contender(c, race) {
		if (!c->races)
			continue;
		printf("%*s", (int)fdim(width, text_terminal(stdout, c->name)),
		       "");
		put_ratio(&c->time.ratio);
		put_ratio(&c->memory.ratio);
		put_verdict(c);
		if (!c->time.verdict &&
		    c->time.ratio.high >
			    c->time.ratio.value * (1 + WIDE_MARGIN))
			vague = true;
	}
	if (race->of_commands || race->compares_output)
		put_output_check(race);
	if (vague) {
		puts("\nIntervals this wide could hide a real difference. More --rounds narrow them.");
		gap = "";
	}
	for_each_contender(c, race) {
		if (!c->unusable)
			continue;
		printf("%sSkipped %s: ", gap, c->name);
		text_terminal(stdout, c->unusable);
		puts(".");
		gap = "";
	}
}

static void write_score(struct json *json, const char *key,
			const struct score *score, const char *const *words)
{
	json_object(json, key);
	json_real(json, "ratio", score->ratio.value);
	json_real(json, "low", score->ratio.low);
	json_real(json, "high", score->ratio.high);
	json_string(json, "verdict", words[score->verdict + 1]);
	json_real(json, "value", score->contender);
	json_real(json, "baseline", score->baseline);
	json_end(json);
}

static void write_sample(struct json *json, const char *key,
			 const struct sample *sample)
{
	json_object(json, key);
	json_real(json, "wall", sample->wall);
	json_real(json, "cpu", sample->cpu);
	json_number(json, "peak", sample->peak);
	json_end(json);
}

static void write_match(struct json *json, const struct race *race,
			const struct contender *c)
{
	json_object(json, NULL);
	json_string(json, "name", c->name);
	json_string(json, "library", c->library);
	json_words(json, "command", c->command);
	write_score(json, "time", &c->time, time_words);
	write_score(json, "memory", &c->memory, memory_words);
	json_array(json, "samples");
	for (unsigned int i = 0; i < race->rounds; i++) {
		json_object(json, NULL);
		write_sample(json, "baseline", &c->rounds[i].baseline);
		write_sample(json, "contender", &c->rounds[i].contender);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

void report_json(const struct race *race)
{
	struct json json = { .out = stdout };

	json_object(&json, NULL);
	json_number(&json, "version", JSON_VERSION);
	json_words(&json, "command", race->baseline->command);
	json_string(&json, "method",
		    race->method == METHOD_DUEL ? "duel" : "turns");
	json_number(&json, "rounds", race->rounds);
	json_real(&json, "idle", race->idle);
	json_real(&json, "confidence", 0.95);
	json_string(&json, "baseline", race->baseline->name);
	json_number(&json, "compared", race->baseline->digest.size);
	json_array(&json, "results");
	for_each_contender(c, race)
		if (c->races)
			write_match(&json, race, c);
	json_end(&json);
	json_array(&json, "skipped");
	for_each_contender(c, race) {
		if (!c->unusable)
			continue;
		json_object(&json, NULL);
		json_string(&json, "name", c->name);
		json_string(&json, "reason", c->unusable);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
}

void report_json_failure(const char *name)
{
	struct json json = { .out = stdout };

	json_object(&json, NULL);
	json_number(&json, "version", JSON_VERSION);
	json_string(&json, "failed", name);
	json_end(&json);
}
