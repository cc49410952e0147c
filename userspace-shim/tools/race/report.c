// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What ashlar race prints: its results, as a table or as JSON. */
#include <math.h>
#include <string.h>

#include "race.h"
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

static void json_string(const char *before, const char *text)
{
	fputs(before, stdout);
	if (text)
		text_json(stdout, text);
	else
		fputs("null", stdout);
}

static void json_score(const char *key, const struct score *score,
		       const char *const *words)
{
	printf(",\n     \"%s\": {\"ratio\": %.6g, \"low\": %.6g, \"high\": %.6g",
	       key, score->ratio.value, score->ratio.low, score->ratio.high);
	printf(", \"verdict\": \"%s\", \"value\": %.9g, \"baseline\": %.9g}",
	       words[score->verdict + 1], score->contender, score->baseline);
}

static void json_sample(const char *before, const struct sample *sample)
{
	printf("%s{\"wall\": %.6f, \"cpu\": %.6f, \"peak\": %.0f}", before,
	       sample->wall, sample->cpu, sample->peak);
}

static void json_command(const char *before, char **command)
{
	printf("%s\"command\": [", before);
	for (char **word = command; *word; word++)
		json_string(word == command ? "" : ", ", *word);
	putchar(']');
}

static void json_match(const struct race *race, const struct contender *c)
{
	json_string("\n    {\"name\": ", c->name);
	json_string(", \"library\": ", c->library);
	json_command(",\n     ", c->command);
	json_score("time", &c->time, time_words);
	json_score("memory", &c->memory, memory_words);
	fputs(",\n     \"samples\": [", stdout);
	for (unsigned int i = 0; i < race->rounds; i++) {
		fputs(i ? ",\n" : "\n", stdout);
		json_sample("       {\"baseline\": ", &c->rounds[i].baseline);
		json_sample(", \"contender\": ", &c->rounds[i].contender);
		putchar('}');
	}
	fputs("]}", stdout);
}

void report_json(const struct race *race)
{
	const char *comma = "";

	printf("{\n  \"version\": %d", JSON_VERSION);
	json_command(",\n  ", race->baseline->command);
	json_string(",\n  \"method\": ",
		    race->method == METHOD_DUEL ? "duel" : "turns");
	printf(",\n  \"rounds\": %u,\n  \"idle\": %g,\n  \"confidence\": 0.95",
	       race->rounds, race->idle);
	json_string(",\n  \"baseline\": ", race->baseline->name);
	printf(",\n  \"compared\": %zu", race->baseline->digest.size);
	fputs(",\n  \"results\": [", stdout);
	for_each_contender(c, race) {
		if (!c->races)
			continue;
		fputs(comma, stdout);
		json_match(race, c);
		comma = ",";
	}
	fputs("\n  ],\n  \"skipped\": [", stdout);
	comma = "";
	for_each_contender(c, race) {
		if (!c->unusable)
			continue;
		fputs(comma, stdout);
		json_string("{\"name\": ", c->name);
		json_string(", \"reason\": ", c->unusable);
		putchar('}');
		comma = ", ";
	}
	puts("]\n}");
}

void report_json_failure(const char *name)
{
	printf("{\"version\": %d", JSON_VERSION);
	json_string(", \"failed\": ", name);
	puts("}");
}
