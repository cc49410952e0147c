// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --folded: a line for each stack, as flame graph tools take them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../common/text.h"
#include "profile.h"

/* The format has no quoting, so a semicolon becomes a colon. */
static char *frame_text(const char *name)
{
	char *text = text_visible(name);

	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	return text;
}

void write_folded(FILE *out, const struct profile *profile)
{
	const struct set *strings = &profile->strings;
	char **texts = zeroed_array(strings->count, sizeof(*texts));
	struct tree tree;
	uint32_t *path;

	for (uint32_t i = 0; i < strings->count; i++)
		texts[i] = frame_text(strings->entries[i]);
	profile_by_function(profile, &tree, false);
	path = resize_array(NULL, tree.count, sizeof(*path));
	for (uint32_t i = 1; i < tree.count; i++) {
		size_t depth = 0;

		if (!tree.nodes[i].bytes)
			continue;
		for (uint32_t n = i; n; n = tree.nodes[n].parent)
			path[depth++] = tree.nodes[n].label;
		while (depth--) {
			fputs(texts[path[depth]], out);
			fputc(depth ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", tree.nodes[i].bytes);
	}
	for (uint32_t i = 0; i < strings->count; i++)
		free(texts[i]);
	free(texts);
	free(path);
	tree_free(&tree);
}
