// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What ashlar race says on standard error while it runs, and how long is left. */
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "../common/text.h"
#include "race.h"

/* A log gets a line for each match, and in a long match at most one in this time. */
#define LOG_SECONDS 60

/* A line of progress is on the terminal, without its newline. */
static bool progress_shown;

double clock_seconds(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec * 1e-9;
}

void progress_end(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	fflush(stderr);
	progress_shown = false;
}

static void end_line(void)
{
	progress_shown = isatty(STDERR_FILENO);
	if (!progress_shown)
		fputc('\n', stderr);
	fflush(stderr);
}

void progress_trial(const struct race *race)
{
	if (race->quiet)
		return;
	fputs("Trial run", stderr);
	end_line();
}

static void put_time_left(double seconds)
{
	if (!seconds)
		return;
	if (seconds < 100)
		fprintf(stderr, ", about %.0f s left", ceil(seconds));
	else if (seconds < 100 * 60)
		fprintf(stderr, ", about %.0f min left", seconds / 60);
	else
		fprintf(stderr, ", about %.1f h left", seconds / 3600);
}

void progress_round(const struct race *race, const struct contender *contender,
		    int round)
{
	static double first_began, last_line;
	unsigned int place = 0, matches = 0, done;
	unsigned int length = race->warmup + race->rounds;
	bool terminal = isatty(STDERR_FILENO);
	double now = clock_seconds(), each;

	for_each_contender(c, race) {
		matches += c->races;
		if (c == contender)
			place = matches;
	}
	done = (place - 1) * length + race->warmup + round;
	if (!done)
		first_began = now;
	each = done ? (now - first_began) / done : race->expected_round;

	if (race->quiet || (!terminal && round != -race->warmup &&
			    now - last_line < LOG_SECONDS))
		return;
	last_line = now;
	progress_end();
	fprintf(stderr, "[%u/%u] ", place, matches);
	text_terminal(stderr, contender->name);
	if (!terminal && round == -race->warmup)
		fprintf(stderr, ": %u rounds", race->rounds);
	else if (round < 0)
		fputs(": warming up", stderr);
	else
		fprintf(stderr, ": round %d of %u", round + 1, race->rounds);
	put_time_left(each * (matches * length - done));
	end_line();
}
