// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Readers take no lock, and the writer may be killed between any two stores. So
 * a record is whole before ->end passes it, and later only its figures change.
 */
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/gfp.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/spinlock.h>

#include <core/base/home.h>

#include "stacks.h"

/* The index has a chain for this many bytes of the table, so chains stay short. */
#define BYTES_PER_CHAIN 32
#define MIN_CHAIN_BITS 10

#define MIN_TABLE_SIZE                                            \
	(sizeof(struct stack_table) + sizeof(struct stack_node) + \
	 sizeof(struct stack_site))

/* No lock is taken under this one, except by ->grow(). */
static DEFINE_SPINLOCK(stacks_lock);
static struct stack_table *table;
static size_t table_size;
static u32 *chains;
static unsigned int chain_bits;
static u32 dropped_site;

const struct stack_ops *ashlar_stack_ops;

static void *record_at(u32 offset)
{
	return (void *)table + offset;
}

static size_t record_size(const struct stack_node *node)
{
	return node->frame ? sizeof(*node) : sizeof(struct stack_site);
}

static u32 *chain_of(u32 parent, u64 frame)
{
	return &chains[hash_64(frame ^ (u64)parent << 24, chain_bits)];
}

static void link_record(u32 offset)
{
	struct stack_node *node = record_at(offset);
	u32 *chain = chain_of(node->parent, node->frame);

	node->next = *chain;
	*chain = offset;
}

static unsigned int chain_bits_for(size_t size)
{
	return max_t(unsigned int, ilog2(size / BYTES_PER_CHAIN),
		     MIN_CHAIN_BITS);
}

/* A home that can extend the table under a spinlock can also map memory there. */
static void grow_table(void)
{
	unsigned int bits;
	u32 *larger;

	if (ashlar_stack_ops->grow)
		table_size = ashlar_stack_ops->grow(table_size);
	bits = chain_bits_for(table_size);
	if (bits <= chain_bits)
		return;
	larger = ashlar_home_map(sizeof(u32) << bits, false, 0);
	if (!larger)
		return;
	ashlar_home_unmap(chains, sizeof(u32) << chain_bits, false);
	chains = larger;
	chain_bits = bits;
	for (u32 offset = sizeof(*table); offset < table->end;
	     offset += record_size(record_at(offset)))
		link_record(offset);
}

static bool has_room(size_t size)
{
	size_t end = table->end + size;

	if (end > table_size && end <= U32_MAX)
		grow_table();
	return end <= min_t(size_t, table_size, U32_MAX);
}

static bool is_record(u32 offset, u32 parent, u64 frame)
{
	const struct stack_node *node = record_at(offset);

	return READ_ONCE(node->frame) == frame && node->parent == parent;
}

/* The record of @frame under @parent, new if need be. 0 if there is no room. */
static u32 find_record(u32 parent, u64 frame)
{
	size_t size = frame ? sizeof(struct stack_node) :
			      sizeof(struct stack_site);
	struct stack_node *node;
	u32 offset;

	/* A first child mostly follows its parent, and then costs no cache miss. */
	offset = parent + sizeof(*node);
	if (parent && offset < table->end && is_record(offset, parent, frame))
		return offset;
	for (offset = *chain_of(parent, frame); offset; offset = node->next) {
		node = record_at(offset);
		if (is_record(offset, parent, frame))
			return offset;
	}
	if (!has_room(size))
		return 0;
	offset = table->end;
	node = record_at(offset);
	*node = (struct stack_node){ .frame = frame, .parent = parent };
	link_record(offset);
	/* Pairs with a reader's acquire of ->end. */
	smp_store_release(&table->end, offset + size);
	return offset;
}

static u32 find_site(const u64 *frames, unsigned int depth)
{
	u32 parent = 0;

	while (depth--) {
		parent = find_record(parent, frames[depth]);
		if (!parent)
			return 0;
	}
	return parent ? find_record(parent, 0) : 0;
}

static void change_live(struct stack_site *site, long bytes)
{
	if (site->epoch != table->epoch) {
		site->at_peak = site->live;
		/* Pairs with site_at_peak(). */
		smp_store_release(&site->epoch, table->epoch);
	}
	WRITE_ONCE(site->live, site->live + bytes);
	WRITE_ONCE(table->live, table->live + bytes);
	if (table->live > table->peak) {
		WRITE_ONCE(table->peak, table->live);
		WRITE_ONCE(table->epoch, table->epoch + 1);
	}
}

u32 ashlar_stacks_charge(const u64 *frames, unsigned int depth, size_t bytes)
{
	struct stack_site *site;
	unsigned long flags;
	u32 offset = 0;

	spin_lock_irqsave(&stacks_lock, flags);
	if (table) {
		offset = find_site(frames, depth) ?: dropped_site;
		table->samples++;
		table->dropped += offset == dropped_site;
		site = record_at(offset);
		site->allocated += bytes;
		change_live(site, bytes);
	}
	spin_unlock_irqrestore(&stacks_lock, flags);
	return offset;
}

void ashlar_stacks_uncharge(u32 offset, size_t bytes)
{
	unsigned long flags;

	if (ashlar_stack_ops->is_foreign && ashlar_stack_ops->is_foreign())
		return;
	spin_lock_irqsave(&stacks_lock, flags);
	/* A child's copy may lack a sample that was being taken at the fork. */
	if (table && offset < table->end) {
		struct stack_site *site = record_at(offset);

		change_live(site, -min_t(u64, bytes, site->live));
	}
	spin_unlock_irqrestore(&stacks_lock, flags);
}

void ashlar_stacks_grow(void)
{
	unsigned long flags;

	spin_lock_irqsave(&stacks_lock, flags);
	if (table)
		grow_table();
	spin_unlock_irqrestore(&stacks_lock, flags);
}

void ashlar_stacks_moved(struct stack_table *to)
{
	table = to;
}

int ashlar_stacks_open(struct stack_table *empty, size_t size, size_t interval,
		       const struct stack_ops *ops)
{
	static const u64 dropped = FRAME_DROPPED;
	unsigned long flags;
	u32 *new_chains;

	if (size < MIN_TABLE_SIZE)
		return -EINVAL;
	if (table)
		return -EBUSY;
	chain_bits = chain_bits_for(size);
	new_chains =
		ashlar_home_map(sizeof(u32) << chain_bits, false, GFP_KERNEL);
	if (!new_chains)
		return -ENOMEM;

	spin_lock_irqsave(&stacks_lock, flags);
	ashlar_stack_ops = ops;
	chains = new_chains;
	table = empty;
	table_size = size;
	table->interval = interval;
	table->end = sizeof(*table);
	dropped_site = find_site(&dropped, 1);
	spin_unlock_irqrestore(&stacks_lock, flags);
	return 0;
}

/* What was live at the fork is all that the child has allocated so far. */
void ashlar_stacks_inherit(size_t size)
{
	struct stack_site *site;
	unsigned long flags;
	u64 live = 0;

	spin_lock_irqsave(&stacks_lock, flags);
	for (u32 offset = sizeof(*table); offset < table->end;) {
		site = record_at(offset);
		offset += record_size(&site->node);
		if (!site->node.frame) {
			site->allocated = site->live;
			live += site->live;
		}
	}
	table_size = size;
	table->live = live;
	table->peak = live;
	table->epoch++;
	spin_unlock_irqrestore(&stacks_lock, flags);
}

void ashlar_stacks_close(void)
{
	unsigned long flags;

	spin_lock_irqsave(&stacks_lock, flags);
	table = NULL;
	spin_unlock_irqrestore(&stacks_lock, flags);
	ashlar_home_unmap(chains, sizeof(u32) << chain_bits, false);
}
