/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Singly linked lists that need no lock. */
#ifndef ASHLAR_SHIM_LINUX_LLIST_H
#define ASHLAR_SHIM_LINUX_LLIST_H

#include <linux/atomic.h>
#include <linux/container_of.h>

struct llist_node {
	struct llist_node *next;
};

struct llist_head {
	struct llist_node *first;
};

#define LLIST_HEAD(name) struct llist_head name = { NULL }
#define llist_entry container_of

/* Returns whether the list was empty. */
static inline bool llist_add(struct llist_node *node, struct llist_head *head)
{
	struct llist_node *first = READ_ONCE(head->first);

	do {
		node->next = first;
	} while (!try_cmpxchg(&head->first, &first, node));
	return !first;
}

static inline struct llist_node *llist_del_all(struct llist_head *head)
{
	return xchg(&head->first, NULL);
}

#define llist_for_each_safe(pos, following, first)                \
	for (pos = (first); pos && (following = pos->next, true); \
	     pos = following)

#endif /* ASHLAR_SHIM_LINUX_LLIST_H */
