/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A call tree, which is kept compact since a large build has millions of nodes. */
#ifndef ASHLAR_TOOLS_STACKS_TREE_H
#define ASHLAR_TOOLS_STACKS_TREE_H

#include <stddef.h>
#include <stdint.h>

struct node {
	uint32_t parent, label;
	uint64_t bytes; /* without its children's */
};

/* Node 0 is the root, and a parent comes before its children. */
struct tree {
	struct node *nodes;
	uint32_t count;
	uint32_t *slots;
	size_t nr_slots;
};

void tree_init(struct tree *tree);
void tree_free(struct tree *tree);

/* Adds the child if need be, which may move the nodes. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t label);

#endif /* ASHLAR_TOOLS_STACKS_TREE_H */
