// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Finding the same job in two runs, which may be of different checkouts.
 *
 * A job's name is its source or output, or else its command. Whole names are paired
 * first. Those that are left are compared by ever fewer of the last parts of their
 * paths, and at last, for mere commands, by the program. A pair is made only where
 * each run has exactly one candidate.
 */
#include <stdlib.h>
#include <string.h>

#include "../common/job.h"
#include "../common/text.h"
#include "../stacks/set.h"
#include "build.h"
#include "pairs.h"

#define MOST_PARTS 8

/* The jobs of one run that have no partner yet. */
struct side {
	const struct process **processes;
	size_t count;
};

/* The candidates that have one name, for each run. */
struct candidates {
	const char *name;
	const struct process **first[2];
	size_t count[2];
};

static const char *last_parts(const char *path, int parts)
{
	for (const char *at = path + strlen(path); at > path; at--)
		if (at[-1] == '/' && !--parts)
			return at;
	return path;
}

/* With negative @parts, paths are whole. With 0, only a command's program counts. */
static char *name_of(const struct process *process, int parts)
{
	char *name;
	size_t size;
	FILE *out;

	if (process->job)
		return text_format("/%s", last_parts(process->job, parts ?: 1));
	out = text_stream(&name, &size);
	fputs(job_program(process->command), out);
	for (size_t i = 1; parts && *process->command && process->command[i];
	     i++)
		fprintf(out, " %s", last_parts(process->command[i], parts));
	text_stream_close(out);
	return name;
}

/* A job that ran several times, or in several processes, counts at its largest. */
static struct side list_jobs(const struct ranking *ranking)
{
	struct side side = { zeroed_array(ranking->count, sizeof(void *)), 0 };
	struct set names = {};

	for (size_t i = 0; i < ranking->count; i++) {
		const struct process *process = &ranking->processes[i];
		uint32_t known = names.count;
		char *name;

		/* The directory may also hold the files of earlier runs. */
		if (ranking->build &&
		    process->started < ranking->build->header.started)
			continue;
		name = name_of(process, -1);
		set_string(&names, name);
		free(name);
		if (names.count > known)
			side.processes[side.count++] = process;
	}
	set_free(&names);
	return side;
}

static void pair_by(struct side *sides, int parts, struct pair *pairs,
		    size_t *count)
{
	struct set names = {}, groups = {};

	for (int run = 0; run < 2; run++) {
		for (size_t i = 0; i < sides[run].count; i++) {
			struct candidates key = {}, *group;
			char *name;

			if (!sides[run].processes[i])
				continue;
			name = name_of(sides[run].processes[i], parts);
			key.name = set_string(&names, name);
			free(name);
			group = set_find(&groups, &key, sizeof(key.name),
					 sizeof(key));
			group->first[run] = &sides[run].processes[i];
			group->count[run]++;
		}
	}
	for (uint32_t i = 0; i < groups.count; i++) {
		const struct candidates *group = groups.entries[i];

		if (group->count[0] != 1 || group->count[1] != 1)
			continue;
		pairs[(*count)++] =
			(struct pair){ *group->first[0], *group->first[1] };
		*group->first[0] = NULL;
		*group->first[1] = NULL;
	}
	set_free(&groups);
	set_free(&names);
}

struct pair *pair_jobs(const struct ranking *old, const struct ranking *new,
		       size_t *count)
{
	struct side sides[2] = { list_jobs(old), list_jobs(new) };
	struct pair *pairs =
		zeroed_array(sides[0].count + sides[1].count, sizeof(*pairs));

	*count = 0;
	pair_by(sides, -1, pairs, count);
	for (int parts = MOST_PARTS; parts >= 0; parts--)
		pair_by(sides, parts, pairs, count);
	for (size_t i = 0; i < sides[0].count; i++)
		if (sides[0].processes[i])
			pairs[(*count)++].old = sides[0].processes[i];
	for (size_t i = 0; i < sides[1].count; i++)
		if (sides[1].processes[i])
			pairs[(*count)++].new = sides[1].processes[i];
	free(sides[0].processes);
	free(sides[1].processes);
	return pairs;
}
