// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --stacks for people. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/text.h"
#include "profile.h"

#define TOP_FUNCTIONS 10
#define TOP_STACKS 5

/*
 * Stacks that agree in so many inner frames are one. A compiler's whole stacks
 * mostly differ, so ranking those would rank single samples.
 */
#define INNER_FRAMES 8

#define INDENT "                   "

/* The stacks that end in one function, or in the same frames of one program. */
struct group {
	/* The key. */
	const char *function;
	const struct location *frames[INNER_FRAMES], *program;

	uint64_t bytes;
	bool named, has_more_frames;
};

static struct group *add_to_group(struct set *groups, const struct group *key,
				  uint64_t bytes)
{
	struct group *group = set_find(
		groups, key, offsetof(struct group, bytes), sizeof(*key));

	group->bytes += bytes;
	return group;
}

static void group_stack(const struct profile *profile, const struct node *node,
			uint32_t program, struct set *stacks)
{
	const struct node *nodes = profile->tree.nodes;
	struct group key = { .program = location_of(profile, &nodes[program]) };
	uint64_t bytes = node->bytes;

	node = charged_frame(profile, node);
	for (size_t i = 0; node->parent && i < INNER_FRAMES; i++) {
		key.frames[i] = location_of(profile, node);
		node = &nodes[node->parent];
	}
	add_to_group(stacks, &key, bytes)->has_more_frames |= !!node->parent;
}

static void group_function(const struct location *location, uint64_t bytes,
			   struct set *functions)
{
	struct group key = { .function = charged_name(location) };

	add_to_group(functions, &key, bytes)->named = location->named;
}

static int larger_first(const void *left, const void *right)
{
	const struct group *a = *(void *const *)left;
	const struct group *b = *(void *const *)right;

	if (a->bytes != b->bytes)
		return a->bytes < b->bytes ? 1 : -1;
	return set_index(a) < set_index(b) ? -1 : 1;
}

/* The sets are then good only for their entries. */
static void rank(const struct profile *profile, struct set *functions,
		 struct set *stacks)
{
	const struct tree *tree = &profile->tree;
	uint32_t *program = zeroed_array(tree->count, sizeof(*program));

	for (uint32_t i = 1; i < tree->count; i++) {
		const struct node *node = &tree->nodes[i];

		program[i] = node->parent ? program[node->parent] : i;
		if (!node->bytes)
			continue;
		group_function(location_of(profile,
					   charged_frame(profile, node)),
			       node->bytes, functions);
		group_stack(profile, node, program[i], stacks);
	}
	free(program);
	qsort(functions->entries, functions->count, sizeof(void *),
	      larger_first);
	qsort(stacks->entries, stacks->count, sizeof(void *), larger_first);
}

static void put_share(FILE *out, uint64_t bytes, uint64_t all)
{
	fprintf(out, "%11s %5.1f%% ", text_bytes(bytes).text,
		100.0 * bytes / all);
}

static void put_function(FILE *out, const char *function, bool named)
{
	char *name = named ? short_name(function) : NULL;

	text_terminal(out, name ?: function);
	free(name);
}

static void put_location(FILE *out, const struct location *location, bool first)
{
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		const struct line *line = &location->lines[i];

		fputs(first && !i ? "" : INDENT, out);
		put_function(out, line->function, location->named);
		if (line->number) {
			fputs("  ", out);
			text_terminal(out, basename(line->file));
			fprintf(out, ":%u", line->number);
		}
		fputs(i + 1 < location->nr_lines ? " (inlined)\n" : "\n", out);
	}
}

static void put_stack(FILE *out, const struct group *stack, uint64_t all)
{
	put_share(out, stack->bytes, all);
	for (size_t i = 0; i < INNER_FRAMES && stack->frames[i]; i++)
		put_location(out, stack->frames[i], !i);
	fprintf(out, INDENT "%sin ", stack->has_more_frames ? "... " : "");
	text_terminal(out, stack->program->label);
	fputc('\n', out);
}

static void put_rest(FILE *out, const struct set *groups, uint32_t shown,
		     uint64_t all)
{
	uint64_t bytes = 0;

	for (uint32_t i = shown; i < groups->count; i++)
		bytes += ((struct group *)groups->entries[i])->bytes;
	if (!bytes)
		return;
	put_share(out, bytes, all);
	fprintf(out, "%u more\n", groups->count - shown);
}

static void put_rankings(FILE *out, const struct profile *profile)
{
	struct set functions = {}, stacks = {};

	rank(profile, &functions, &stacks);
	fputs("\n      BYTES  SHARE FUNCTION\n", out);
	for (uint32_t i = 0; i < functions.count && i < TOP_FUNCTIONS; i++) {
		const struct group *group = functions.entries[i];

		put_share(out, group->bytes, profile->bytes);
		put_function(out, group->function, group->named);
		fputc('\n', out);
	}
	put_rest(out, &functions, TOP_FUNCTIONS, profile->bytes);
	fputs("\n      BYTES  SHARE STACK\n", out);
	for (uint32_t i = 0; i < stacks.count && i < TOP_STACKS; i++)
		put_stack(out, stacks.entries[i], profile->bytes);
	put_rest(out, &stacks, TOP_STACKS, profile->bytes);
	set_free(&functions);
	set_free(&stacks);
}

static void put_title(FILE *out, const struct profile *profile)
{
	char *title = profile_title(profile);

	fprintf(out, "%s.\n", title);
	free(title);
}

static void put_note(FILE *out, const char *note)
{
	fputs("Note: ", out);
	text_terminal(out, note);
	fputs(".\n", out);
}

void write_table(FILE *out, const struct profile *profile)
{
	put_title(out, profile);
	if (profile->bytes)
		put_rankings(out, profile);
	if (profile->notes.count)
		fputc('\n', out);
	for (uint32_t i = 0; i < profile->notes.count; i++)
		put_note(out, profile->notes.entries[i]);
}

void write_brief(FILE *out, const struct profile *profile, unsigned int rows,
		 unsigned int columns)
{
	/* The last note is about names, if any is, and takes the place of a row. */
	bool has_note = profile->notes.count && rows > 1;
	struct chains chains = {};

	put_title(out, profile);
	profile_add_chains(profile, columns - MIN(columns, strlen(INDENT)), 1,
			   &chains);
	chains_rank(&chains);
	rows -= has_note;
	for (uint32_t i = 0; i < chains.ranked.count && i < rows; i++) {
		const struct chain *chain = chains.ranked.entries[i];

		put_share(out, chain->bytes, profile->bytes);
		text_terminal(out, chain->text);
		fputc('\n', out);
	}
	if (has_note)
		put_note(out, profile->notes.entries[profile->notes.count - 1]);
	chains_free(&chains);
}
