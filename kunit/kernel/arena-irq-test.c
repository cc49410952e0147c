// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What is particular to arenas in the kernel. */
#include <linux/hrtimer.h>

#include "../arena-support.h"

#define INTERRUPTS 200

/* Large enough that the interrupts have to grow the arena themselves. */
#define INTERRUPT_SIZE 5000

struct node {
	struct node *next;
	unsigned long serial;
};

struct interrupter {
	struct hrtimer timer;
	struct ashlar_arena *arena;
	struct node *list;
	unsigned int count;
};

static void push(struct ashlar_arena *arena, struct node **list, size_t size)
{
	struct node *node = ashlar_arena_alloc(arena, size, 0);

	if (node) {
		*node = (struct node){ *list, *list ? (*list)->serial + 1 : 1 };
		*list = node;
	}
}

static void expect_length(struct kunit *test, struct node *node,
			  unsigned long length)
{
	for (; length; length--, node = node->next) {
		KUNIT_ASSERT_NOT_NULL(test, node);
		KUNIT_ASSERT_EQ(test, node->serial, length);
	}
}

static enum hrtimer_restart interrupt(struct hrtimer *timer)
{
	struct interrupter *irq =
		container_of(timer, struct interrupter, timer);

	push(irq->arena, &irq->list, INTERRUPT_SIZE);
	WRITE_ONCE(irq->count, irq->count + 1);
	hrtimer_forward_now(timer, 200 * NSEC_PER_USEC);
	return irq->count < INTERRUPTS ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static void interrupts_allocate_amid_allocations(struct kunit *test)
{
	struct interrupter *irq = kunit_kzalloc(test, sizeof(*irq), GFP_KERNEL);
	struct node *list = NULL;
	unsigned long count = 0;

	KUNIT_ASSERT_NOT_NULL(test, irq);
	irq->arena =
		ashlar_arena_create("irq", ASHLAR_ARENA_CONCURRENT, GFP_ATOMIC);
	KUNIT_ASSERT_NOT_NULL(test, irq->arena);
	hrtimer_setup(&irq->timer, interrupt, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);

	migrate_disable();
	hrtimer_start(&irq->timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	while (READ_ONCE(irq->count) < INTERRUPTS) {
		if (count < SZ_1M) {
			push(irq->arena, &list, sizeof(*list));
			count++;
		}
	}
	migrate_enable();
	hrtimer_cancel(&irq->timer);

	expect_length(test, list, count);
	expect_length(test, irq->list, INTERRUPTS);
	ashlar_arena_destroy(irq->arena);
}

/* Past the largest order of pages, they carry on with smaller chunks. */
static void atomic_arenas_grow_without_sleeping(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena;
		size_t taken = 0;

		local_irq_disable();
		arena = ashlar_arena_create("atomic", flags, GFP_ATOMIC);
		while (arena && taken < SZ_32M &&
		       ashlar_arena_alloc(arena, SZ_64K, 0))
			taken += SZ_64K;
		ashlar_arena_destroy(arena);
		local_irq_enable();
		KUNIT_EXPECT_EQ(test, taken, (size_t)SZ_32M);
	}
}

static void sharing_is_refused(struct kunit *test)
{
	u64 buffer[64];

	KUNIT_EXPECT_NULL(test,
			  ashlar_arena_create("shared", ASHLAR_ARENA_SHARED,
					      GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, ashlar_arena_create_in(buffer, sizeof(buffer),
						       ASHLAR_ARENA_SHARED));
}

static struct kunit_case arena_irq_cases[] = {
	KUNIT_CASE(interrupts_allocate_amid_allocations),
	KUNIT_CASE(atomic_arenas_grow_without_sleeping),
	KUNIT_CASE(sharing_is_refused),
	{}
};

SUPPORT_SUITE("ashlar-arena-irq", arena_irq_cases);
