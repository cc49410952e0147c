/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The sampled stacks of some processes, merged. Files are added, then the profile
 * is symbolized, and then it can be written in any form.
 */
#ifndef ASHLAR_TOOLS_STACKS_PROFILE_H
#define ASHLAR_TOOLS_STACKS_PROFILE_H

#include <stdbool.h>
#include <stdio.h>

#include "../../lib/format/stats-format.h"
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
	uint64_t unnamed; /* bytes that it allocated in functions with no name */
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
	/* The function to charge; NULL if it has no name, or is an allocator. */
	const char *own;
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
	char *subject; /* the job, if all the stacks are of one */
	char *saved_names; /* a directory; see profile_symbolize() */
};

static inline struct location *location_of(const struct profile *profile,
					   const struct node *node)
{
	return profile->locations.entries[node->label];
}

/* profile.c */
void profile_init(struct profile *profile, enum moment at);
void profile_free(struct profile *profile);
/*
 * The same stacks by function: labels are indices of strings. With @merging, a run
 * of unnamed frames in one binary is one frame, and a recursion shows once.
 */
void profile_by_function(const struct profile *profile, struct tree *tree,
			 bool merging);

/*
 * read.c. @file is a statistics file of @program, aligned to 8, which may be
 * changing or hold anything. Returns a negative errno of ashlar_counters_open(),
 * and then adds nothing; or 0.
 */
int profile_add(struct profile *profile, const void *file, size_t size,
		const char *program);

/*
 * symbolize.c. Runs the symbolizer, then calls profile_finish(). A binary that is
 * gone gets the names that profile_save_names() has left in ->saved_names.
 */
void profile_symbolize(struct profile *profile);
void profile_save_names(struct profile *profile, const char *directory);

/* exports.c. @locations are of one file, in the order of their addresses. */
void forget_guessed_names(struct location **locations, size_t count);

/* names.c. @answer is what "addr2line -afi" said. Both are in address order. */
void profile_take_names(struct profile *profile, struct location **locations,
			size_t count, char *answer);
/* Gives the other locations their offsets, and writes the notes. */
void profile_finish(struct profile *profile);

/* short-name.c. A new string: @function without parameters or template arguments. */
char *short_name(const char *function);

/* rust.c. Leaves any other name as it is. */
void tidy_rust_name(char *name);

/* A function that memory is charged to, with its callers: "parse < load < main". */
struct chain {
	const char *text;
	int64_t bytes;
};

struct chains {
	struct set texts, ranked;
};

/* charge.c. The first sets each location's ->own. */
void profile_classify(struct profile *profile);
const struct node *charged_frame(const struct profile *profile,
				 const struct node *leaf);
const char *charged_name(const struct location *location);
/* Adds or, with a @sign of -1, subtracts the stacks, as chains that fit @room. */
void profile_add_chains(const struct profile *profile, size_t room, int sign,
			struct chains *chains);
/* Puts the largest first. Nothing can be added afterwards. */
void chains_rank(struct chains *chains);
void chains_free(struct chains *chains);

/* notes.c */
void profile_write_notes(struct profile *profile);
/* A new string that says what the profile is of. */
char *profile_title(const struct profile *profile);

/* The @rows largest chains, for a report that must fit a screen. */
void write_brief(FILE *out, const struct profile *profile, unsigned int rows,
		 unsigned int columns);

/* A file for each. */
void write_table(FILE *out, const struct profile *profile);
void write_json(FILE *out, const struct profile *profile);
void write_folded(FILE *out, const struct profile *profile);
void write_pprof(FILE *out, const struct profile *profile);
void write_svg(FILE *out, const struct profile *profile);

#endif /* ASHLAR_TOOLS_STACKS_PROFILE_H */
