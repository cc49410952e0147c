// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <stdlib.h>

#include "../common/text.h"
#include "tree.h"

static uint32_t *find_slot(const struct tree *tree, uint32_t parent,
			   uint32_t label)
{
	uint64_t key = (uint64_t)label << 32 | parent;

	for (size_t i = key * 0x9e3779b97f4a7c15 >> 32;; i++) {
		uint32_t *slot = &tree->slots[i & (tree->nr_slots - 1)];
		const struct node *node = &tree->nodes[*slot];

		if (!*slot || (node->parent == parent && node->label == label))
			return slot;
	}
}

static void grow(struct tree *tree)
{
	if (tree->nr_slots > UINT32_MAX)
		die("more than %u different frames; choose fewer files",
		    tree->count);
	tree->nr_slots = 2 * tree->nr_slots ?: 16;
	free(tree->slots);
	tree->slots = zeroed_array(tree->nr_slots, sizeof(*tree->slots));
	tree->nodes = resize_array(tree->nodes, tree->nr_slots / 2,
				   sizeof(*tree->nodes));
	for (uint32_t i = 1; i < tree->count; i++)
		*find_slot(tree, tree->nodes[i].parent, tree->nodes[i].label) =
			i;
}

void tree_init(struct tree *tree)
{
	*tree = (struct tree){};
	grow(tree);
	tree->nodes[tree->count++] = (struct node){};
}

void tree_free(struct tree *tree)
{
	free(tree->nodes);
	free(tree->slots);
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t label)
{
	uint32_t *slot;

	if (tree->count == tree->nr_slots / 2)
		grow(tree);
	slot = find_slot(tree, parent, label);
	if (!*slot) {
		tree->nodes[tree->count] = (struct node){ parent, label, 0 };
		*slot = tree->count++;
	}
	return *slot;
}
