// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Making and freeing a profile, and viewing it by function. */
#include <stdlib.h>

#include "../common/text.h"
#include "profile.h"

const struct moment_words moments[NR_MOMENTS] = {
	[AT_PEAK] = { "peak", "Live at the peak", "peak_space" },
	[AT_END] = { "end", "Live at the end", "inuse_space" },
	[AT_ALL] = { "all", "Allocated in all", "alloc_space" },
};

void profile_init(struct profile *profile, enum moment at)
{
	*profile = (struct profile){ .at = at };
	tree_init(&profile->tree);
}

void profile_free(struct profile *profile)
{
	for (uint32_t i = 0; i < profile->locations.count; i++)
		free(((struct location *)profile->locations.entries[i])->lines);
	set_free(&profile->strings);
	set_free(&profile->binaries);
	set_free(&profile->locations);
	set_free(&profile->notes);
	tree_free(&profile->tree);
	free(profile->subject);
	free(profile->saved_names);
}

/* A function that is already on the stack continues there, so recursion folds up. */
static uint32_t merged_child(struct tree *tree, uint32_t parent, uint32_t label,
			     bool named)
{
	for (uint32_t n = parent; n && tree->nodes[n].parent;
	     n = tree->nodes[n].parent) {
		if (tree->nodes[n].label == label)
			return n;
		if (!named)
			break;
	}
	return tree_child(tree, parent, label);
}

void profile_by_function(const struct profile *profile, struct tree *tree,
			 bool merging)
{
	uint32_t *twin = zeroed_array(profile->tree.count, sizeof(*twin));

	tree_init(tree);
	for (uint32_t i = 1; i < profile->tree.count; i++) {
		const struct node *node = &profile->tree.nodes[i];
		const struct location *location = location_of(profile, node);
		const struct line *line = location->lines + location->nr_lines;

		twin[i] = twin[node->parent];
		while (line-- > location->lines) {
			const char *name = merging && location->binary &&
							   !location->named ?
						   location->binary->path :
						   line->function;

			twin[i] = merging ? merged_child(tree, twin[i],
							 set_index(name),
							 location->named) :
					    tree_child(tree, twin[i],
						       set_index(name));
		}
		tree->nodes[twin[i]].bytes += node->bytes;
	}
	free(twin);
}
