// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a profile is of, and what it lacks, in words that every form shares. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../common/text.h"
#include "profile.h"

/* A configure script leaves hundreds of programs that are gone. */
#define MOST_BINARIES_NAMED 20

/* Nearly every C++ program has allocated a little before sampling begins. */
#define NEGLIGIBLE_SHARE 50

/* The part of the bytes for which it is worth fetching debug information. */
#define WORTH_NAMING 10

static const char *processes(uint64_t count)
{
	return count == 1 ? "process" : "processes";
}

char *profile_title(const struct profile *profile)
{
	return text_format("%s: %s in %" PRIu64 " %s, sampled every %s",
			   moments[profile->at].title,
			   text_bytes(profile->bytes).text,
			   profile->nr_processes,
			   processes(profile->nr_processes),
			   text_bytes(profile->interval).text);
}

/* Frees @text. */
static void note(struct profile *profile, char *text)
{
	set_string(&profile->notes, text);
	free(text);
}

static void note_bytes(struct profile *profile, uint64_t bytes,
		       const char *what)
{
	if (bytes)
		note(profile,
		     text_format("%s %s", text_bytes(bytes).text, what));
}

static void note_losses(struct profile *profile, const struct losses *lost)
{
	if (profile->nr_not_sampling)
		note(profile, text_format("%" PRIu64
					  " more %s ran without ASHLAR_STACKS",
					  profile->nr_not_sampling,
					  processes(profile->nr_not_sampling)));
	if (lost->files_without_room)
		note(profile, text_format("all stacks of %" PRIu64
					  " %s were dropped: %s",
					  lost->files_without_room,
					  processes(lost->files_without_room),
					  strerror(lost->error)));
	if (lost->dropped)
		note(profile,
		     text_format(
			     "the stacks of %" PRIu64 " of %" PRIu64
			     " samples were dropped, and count as [dropped]: %s",
			     lost->dropped, profile->nr_samples,
			     lost->error ? strerror(lost->error) :
					   "the table was full"));
	note_bytes(profile, lost->too_deep,
		   "had stacks whose outer frames were dropped, as [too deep]");
	note_bytes(profile, lost->not_unwound,
		   "had stacks that could not be walked, as [not unwound]");
	note_bytes(
		profile, lost->unknown_code,
		"came through [unknown code]: generated, or in a binary that did not fit the list");
	if (lost->unsampled > profile->bytes / NEGLIGIBLE_SHARE)
		note_bytes(
			profile, lost->unsampled,
			"was allocated before sampling began, by libraries' constructors, and is left out");
}

static void note_binaries(struct profile *profile)
{
	unsigned int count = 0;

	for (uint32_t i = 0; i < profile->binaries.count; i++) {
		const struct binary *binary = profile->binaries.entries[i];

		if (binary->trouble && ++count <= MOST_BINARIES_NAMED)
			note(profile,
			     text_format("%s %s, so its frames are offsets",
					 binary->path, binary->trouble));
	}
	if (count > MOST_BINARIES_NAMED)
		note(profile,
		     text_format(
			     "so are those of %u more binaries, which --json lists",
			     count - MOST_BINARIES_NAMED));
}

/* Names the binary whose names would tell the most, if they would tell much. */
static void note_missing_names(struct profile *profile)
{
	struct binary *worst = NULL;

	for (uint32_t i = 1; i < profile->tree.count; i++) {
		const struct node *node = &profile->tree.nodes[i];
		const struct node *charged = charged_frame(profile, node);
		const struct location *location = location_of(profile, node);

		while (node != charged && location->named) {
			node = &profile->tree.nodes[node->parent];
			location = location_of(profile, node);
		}
		if (location->named || !location->binary ||
		    location->binary->trouble)
			continue;
		location->binary->unnamed += profile->tree.nodes[i].bytes;
		if (!worst || location->binary->unnamed > worst->unnamed)
			worst = location->binary;
	}
	if (worst && worst->unnamed > profile->bytes / WORTH_NAMING)
		note(profile,
		     text_format(
			     "%s is stripped; for more names, install its -dbgsym package or set DEBUGINFOD_URLS",
			     basename(worst->path)));
}

void profile_write_notes(struct profile *profile)
{
	note_losses(profile, &profile->losses);
	note_binaries(profile);
	note_missing_names(profile);
}
