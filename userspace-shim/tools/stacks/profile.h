/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The sampled stacks of some processes, merged. Files are added, then the profile
 * is symbolized, and then it can be written in any form.
 */
#ifndef ASHLAR_TOOLS_STACKS_PROFILE_H
#define ASHLAR_TOOLS_STACKS_PROFILE_H

#include <stdbool.h>
#include <stdio.h>

#include "../../format/stats-format.h"
#include "set.h"
#include "tree.h"

enum moment {
	AT_PEAK,
	AT_END,
	AT_ALL,
	NR_MOMENTS,
};

extern const struct moment_words {
	const char *option, *title, *pprof_type;
} moments[NR_MOMENTS];

struct binary {
	/* The key. */
	const char *path;
	uint64_t file_size, modified; /* 0 if it has a build id */
	char build_id[2 * STATS_BUILD_ID_SIZE + 8]; /* in hexadecimal */

	const char *trouble; /* why its frames have no names */
};

struct line {
	const char *function, *file; /* the file may be empty */
	unsigned int number; /* or 0 */
};

struct location {
	/* The key: an address in a binary, or else a label such as the program. */
	struct binary *binary;
	const char *label;
	uint64_t address;

	/* Inlined calls come first. If there is no name, one line has the offset. */
	struct line *lines;
	uint32_t nr_lines;
	bool named;
};

/* What the stacks do not show. */
struct losses {
	uint64_t too_deep, not_unwound, unknown_code; /* bytes */
	uint64_t unsampled; /* bytes */
	uint64_t dropped; /* samples */
	uint64_t files_without_room;
	int error; /* why a file could not grow */
};

struct profile {
	enum moment at;
	struct set strings, binaries, locations;
	/* Its labels are indices of locations. The root's children are programs. */
	struct tree tree;
	uint64_t bytes;
	uint64_t nr_processes, nr_not_sampling, nr_samples;
	uint32_t interval; /* the longest */
	struct losses losses;
	struct set notes;
};

static inline struct location *location_of(const struct profile *profile,
					   const struct node *node)
{
	return profile->locations.entries[node->label];
}

/* profile.c */
void profile_init(struct profile *profile, enum moment at);
void profile_free(struct profile *profile);
/* The same stacks by function: labels are indices of strings. */
void profile_by_function(const struct profile *profile, struct tree *tree);

/*
 * read.c. @file is a statistics file of @program, aligned to 8, which may be
 * changing or hold anything. Returns a negative errno of ashlar_counters_open(),
 * and then adds nothing; or 0.
 */
int profile_add(struct profile *profile, const void *file, size_t size,
		const char *program);

/* symbolize.c. Runs the symbolizer, then calls profile_finish(). */
void profile_symbolize(struct profile *profile);

/* exports.c. @locations are of one file, in the order of their addresses. */
void forget_guessed_names(struct location **locations, size_t count);

/* names.c. @answer is what "addr2line -afi" said of these locations, in order. */
void profile_take_names(struct profile *profile, struct location **locations,
			size_t count, char *answer);
/* Gives the other locations their offsets, and writes the notes. */
void profile_finish(struct profile *profile);
/* A new string: @function without parameters or template arguments. */
char *short_name(const char *function);

/* notes.c */
void profile_write_notes(struct profile *profile);
/* A new string that says what the profile is of. */
char *profile_title(const struct profile *profile);

/* A file for each. */
void write_table(FILE *out, const struct profile *profile);
void write_json(FILE *out, const struct profile *profile);
void write_folded(FILE *out, const struct profile *profile);
void write_pprof(FILE *out, const struct profile *profile);
void write_svg(FILE *out, const struct profile *profile);

#endif /* ASHLAR_TOOLS_STACKS_PROFILE_H */
