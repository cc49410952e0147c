// SPDX-License-Identifier: GPL-2.0 OR MIT
/* How a process is named and explained, in every form of the output. */
#include <stdlib.h>
#include <string.h>

#include "../common/job.h"
#include "../common/text.h"
#include "stat.h"

/* A word that is cut keeps at least this much. */
#define SHORTEST_TAIL 20

static char *join(const char *first, char *const *rest)
{
	char *text;
	size_t size;
	FILE *out = text_stream(&text, &size);

	fputs(first, out);
	while (*rest)
		fprintf(out, " %s", *rest++);
	text_stream_close(out);
	return text;
}

char *command_text(char *const *command)
{
	return join(job_program(command), command + !!*command);
}

char *process_label(const struct process *process)
{
	if (!process->job)
		return command_text(process->command);
	return text_format("%s %s", job_program(process->command),
			   process->job);
}

/* The end of a path says the most. */
static void put_job(FILE *out, const struct process *process, const char *gap,
		    size_t room)
{
	size_t taken = text_terminal(out, job_program(process->command)) +
		       strlen(" ... ");
	size_t left = room > taken + SHORTEST_TAIL ? room - taken :
						     SHORTEST_TAIL;
	const char *word = process->job;
	bool cut = strlen(word) > left;

	fputs(cut ? " ..." : gap, out);
	word += cut ? strlen(word) - left : 0;
	while (cut && (*word & 0xc0) == 0x80)
		word++;
	text_terminal(out, word);
}

void table_command(FILE *out, const struct process *process, size_t room)
{
	char *const *word = process->command;
	char *whole = command_text(word);
	bool fits = strlen(whole) <= room;
	size_t shown;

	free(whole);
	if (!fits && process->job) {
		put_job(out, process, " ... ", room);
		return;
	}
	shown = text_terminal(out, job_program(word));
	while (*word && *++word) {
		if (!fits && shown + strlen(*word) + strlen("  ...") > room) {
			fputs(" ...", out);
			return;
		}
		fputc(' ', out);
		shown += 1 + text_terminal(out, *word);
	}
}

void table_label(FILE *out, const struct process *process, size_t room)
{
	if (process->job)
		put_job(out, process, " ", room);
	else
		table_command(out, process, room);
}

char *why_no_stacks(const struct process *process)
{
	static const char *const reasons[NR_OBSTACLES] = {
		[OBSTACLE_NONE] = "it did not run on Ashlar",
		[OBSTACLE_SMALL_HEAP] = "it took less than 1 MiB from malloc",
		[OBSTACLE_STATIC] = "it is linked statically, without Ashlar",
		[OBSTACLE_OWN_MALLOC] = "it has its own malloc",
		[OBSTACLE_ENVIRONMENT] =
			"its environment was cleared of LD_PRELOAD or ASHLAR_STATS",
		[OBSTACLE_OTHER_USER] =
			"it ran as another user, who may not write to our directory",
		[OBSTACLE_OUT_OF_REACH] =
			"it could not load Ashlar, or a sandbox hid our directory",
		[OBSTACLE_PRUNED] =
			"it was brief, and larger processes kept theirs",
		[OBSTACLE_CLONE] =
			"it is a copy of its parent, and kept none of its own",
	};
	const struct entry_process *seen = &process->seen;

	if (seen->obstacle == OBSTACLE_NO_FILE)
		return text_format("it could not create its file: %s",
				   strerror(seen->error));
	if (seen->file_number >= 0)
		return text_format("its file is missing");
	return text_format(
		"%s",
		reasons[seen->obstacle < NR_OBSTACLES ? seen->obstacle : 0]);
}
