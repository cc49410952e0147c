/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Doubly linked lists, with a full head or a head of one pointer. */
#ifndef ASHLAR_SHIM_LINUX_LIST_H
#define ASHLAR_SHIM_LINUX_LIST_H

#include <linux/container_of.h>
#include <linux/types.h>

#define LIST_HEAD(name) struct list_head name = { &(name), &(name) }

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	WRITE_ONCE(head->next, head);
	head->prev = head;
}

/* This may be called without the list's lock, to get a hint. */
static inline bool list_empty(const struct list_head *head)
{
	return READ_ONCE(head->next) == head;
}

static inline void list_add(struct list_head *entry, struct list_head *after)
{
	WRITE_ONCE(entry->next, after->next);
	entry->prev = after;
	after->next->prev = entry;
	WRITE_ONCE(after->next, entry);
}

static inline void list_add_tail(struct list_head *entry,
				 struct list_head *head)
{
	list_add(entry, head->prev);
}

static inline void list_del(struct list_head *entry)
{
	entry->next->prev = entry->prev;
	WRITE_ONCE(entry->prev->next, entry->next);
}

static inline void list_move(struct list_head *entry, struct list_head *after)
{
	list_del(entry);
	list_add(entry, after);
}

static inline void list_splice_init(struct list_head *from,
				    struct list_head *to)
{
	if (list_empty(from))
		return;
	from->prev->next = to->next;
	to->next->prev = from->prev;
	from->next->prev = to;
	WRITE_ONCE(to->next, from->next);
	INIT_LIST_HEAD(from);
}

#define list_entry container_of
#define list_first_entry(head, type, member) \
	list_entry((head)->next, type, member)
#define list_first_entry_or_null(head, type, member) \
	(list_empty(head) ? NULL : list_first_entry(head, type, member))

/* The last "entry" is the head, so reach its member without a type. */
#define __list_of(pos, member) \
	((struct list_head *)((void *)(pos) + offsetof(typeof(*(pos)), member)))
#define __list_after(pos, member) \
	list_entry(__list_of(pos, member)->next, typeof(*(pos)), member)

#define list_for_each_entry(pos, head, member)                     \
	for (pos = list_first_entry(head, typeof(*(pos)), member); \
	     __list_of(pos, member) != (head);                     \
	     pos = __list_after(pos, member))

#define list_for_each_entry_safe(pos, following, head, member)     \
	for (pos = list_first_entry(head, typeof(*(pos)), member); \
	     following = __list_after(pos, member),                \
	    __list_of(pos, member) != (head);                      \
	     pos = following)

static inline void hlist_add_head(struct hlist_node *node,
				  struct hlist_head *head)
{
	node->next = head->first;
	node->pprev = &head->first;
	if (node->next)
		node->next->pprev = &node->next;
	head->first = node;
}

static inline void hlist_del(struct hlist_node *node)
{
	*node->pprev = node->next;
	if (node->next)
		node->next->pprev = node->pprev;
}

#define hlist_empty(head) (!(head)->first)
#define hlist_entry_safe(node, type, member) \
	((node) ? container_of(node, type, member) : NULL)

#define hlist_for_each_entry(pos, head, member)                              \
	for (pos = hlist_entry_safe((head)->first, typeof(*(pos)), member);  \
	     pos; pos = hlist_entry_safe((pos)->member.next, typeof(*(pos)), \
					 member))

#endif /* ASHLAR_SHIM_LINUX_LIST_H */
