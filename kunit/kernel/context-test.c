// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The contexts and gfp flags that only a kernel has. */
#include <kunit/test.h>
#include <linux/completion.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#ifdef CONFIG_X86_LOCAL_APIC
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include <ashlar/ashlar.h>
#include <core/base/limit.h>

#include "../support.h"

/* Classes from each end, and a large block. */
static const size_t sizes[] = { 16, 3000, SZ_32K, SZ_256K };

/* More than the page allocator has in one piece. */
#define HUGE_SIZE SZ_8M

struct visit {
	void *to_free[ARRAY_SIZE(sizes) + 1];
	void *allocated[ARRAY_SIZE(sizes)];
	void *huge;
	bool in_context;
	struct irq_work irq_work;
	struct tasklet_struct tasklet;
	struct completion done;
};

static void pay_visit(struct visit *visit, bool in_context)
{
	size_t i;

	visit->in_context = in_context;
	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		visit->allocated[i] =
			ashlar_alloc(sizes[i], GFP_ATOMIC | __GFP_ZERO);
	visit->huge = ashlar_alloc(HUGE_SIZE, GFP_ATOMIC | __GFP_NOWARN);
	for (i = 0; i < ARRAY_SIZE(visit->to_free); i++)
		ashlar_free(visit->to_free[i]);
	complete(&visit->done);
}

/*
 * @enter must get pay_visit() called in some atomic context. There it allocates
 * every size but the huge one, and frees a thread's blocks, the huge one too.
 */
static void expect_served(struct kunit *test, void (*enter)(struct visit *))
{
	struct visit *visit = kunit_kzalloc(test, sizeof(*visit), GFP_KERNEL);
	size_t used = support_stats().used, held = support_held_after_trim(), i;

	KUNIT_ASSERT_NOT_NULL(test, visit);
	for (i = 0; i < ARRAY_SIZE(visit->to_free); i++) {
		size_t size = i < ARRAY_SIZE(sizes) ? sizes[i] : HUGE_SIZE;

		visit->to_free[i] = ashlar_alloc(size, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, visit->to_free[i]);
	}
	init_completion(&visit->done);
	enter(visit);
	wait_for_completion(&visit->done);

	KUNIT_EXPECT_TRUE(test, visit->in_context);
	KUNIT_EXPECT_NULL(test, visit->huge);
	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		KUNIT_ASSERT_NOT_NULL(test, visit->allocated[i]);
		KUNIT_EXPECT_NULL(test,
				  memchr_inv(visit->allocated[i], 0, sizes[i]));
		ashlar_free(visit->allocated[i]);
	}
	KUNIT_EXPECT_EQ(test, support_stats().used, used);
	KUNIT_EXPECT_LT(test, support_held_after_trim(), held + SZ_256K);
}

static void enter_spinlock(struct visit *visit)
{
	static DEFINE_SPINLOCK(lock);

	spin_lock_irq(&lock);
	pay_visit(visit, true);
	visit->in_context = irqs_disabled();
	spin_unlock_irq(&lock);
}

static void under_a_spinlock(struct kunit *test)
{
	expect_served(test, enter_spinlock);
}

static void run_tasklet(struct tasklet_struct *tasklet)
{
	pay_visit(container_of(tasklet, struct visit, tasklet),
		  in_serving_softirq());
}

static void enter_softirq(struct visit *visit)
{
	tasklet_setup(&visit->tasklet, run_tasklet);
	tasklet_schedule(&visit->tasklet);
	tasklet_kill(&visit->tasklet);
}

static void in_a_softirq(struct kunit *test)
{
	expect_served(test, enter_softirq);
}

static void run_irq_work(struct irq_work *work)
{
	pay_visit(container_of(work, struct visit, irq_work), in_hardirq());
}

static void enter_hardirq(struct visit *visit)
{
	visit->irq_work = IRQ_WORK_INIT_HARD(run_irq_work);
	irq_work_queue(&visit->irq_work);
	irq_work_sync(&visit->irq_work);
}

static void in_a_hardirq(struct kunit *test)
{
	expect_served(test, enter_hardirq);
}

static void run_call(void *visit)
{
	pay_visit(visit, in_hardirq());
}

static void enter_other_cpu(struct visit *visit)
{
	int cpu = get_cpu();

	smp_call_function_single(!cpu, run_call, visit, true);
	put_cpu();
}

static void in_a_hardirq_on_another_cpu(struct kunit *test)
{
	support_need_cpus(test);
	expect_served(test, enter_other_cpu);
}

#ifdef CONFIG_X86_LOCAL_APIC
static struct {
	struct ashlar_cache *cache;
	void *got[4];
	bool done;
} nmi;

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	nmi.got[0] = ashlar_alloc(64, GFP_ATOMIC);
	nmi.got[1] = ashlar_alloc(SZ_256K, GFP_ATOMIC);
	nmi.got[2] = ashlar_alloc_aligned(64, 64, GFP_ATOMIC);
	nmi.got[3] = ashlar_cache_alloc(nmi.cache, GFP_ATOMIC);
	/* Pairs with the acquire in an_nmi_is_refused(). */
	smp_store_release(&nmi.done, true);
	return NMI_HANDLED;
}

/* Even with objects in the bin: the NMI may have interrupted their heap's user. */
static void an_nmi_is_refused(struct kunit *test)
{
	int error = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "ashlar");

	KUNIT_ASSERT_EQ(test, error, 0);
	nmi.cache = ashlar_cache_create("nmi", 64, 0, NULL);
	KUNIT_ASSERT_NOT_NULL(test, nmi.cache);
	migrate_disable();
	ashlar_free(ashlar_alloc(64, GFP_KERNEL));
	ashlar_free(ashlar_alloc_aligned(64, 64, GFP_KERNEL));
	ashlar_free(ashlar_cache_alloc(nmi.cache, GFP_KERNEL));
	apic->send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
	/* Pairs with the release in handle_nmi(). */
	while (!smp_load_acquire(&nmi.done))
		cpu_relax();
	migrate_enable();
	unregister_nmi_handler(NMI_LOCAL, "ashlar");

	for (size_t i = 0; i < ARRAY_SIZE(nmi.got); i++)
		KUNIT_EXPECT_NULL_MSG(test, nmi.got[i], "call %zu", i);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(nmi.cache), 0);
}
#else
static void an_nmi_is_refused(struct kunit *test)
{
	kunit_skip(test, "needs an APIC to send one");
}
#endif

static void ordinary_flags_are_served(struct kunit *test)
{
	static const gfp_t served[] = {
		GFP_KERNEL,
		GFP_ATOMIC,
		GFP_NOWAIT,
		GFP_NOIO,
		GFP_NOFS,
		GFP_USER,
		GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN,
		GFP_KERNEL | __GFP_RETRY_MAYFAIL,
		GFP_ATOMIC | __GFP_NOMEMALLOC,
		GFP_KERNEL_ACCOUNT,
		GFP_NOFS | __GFP_RECLAIMABLE | __GFP_WRITE,
		GFP_KERNEL | __GFP_COMP,
	};

	for (size_t i = 0; i < ARRAY_SIZE(served); i++) {
		ashlar_trim();
		for (size_t j = 0; j < ARRAY_SIZE(sizes); j++) {
			void *p = ashlar_alloc(sizes[j], served[i]);

			KUNIT_EXPECT_NOT_NULL_MSG(test, p, "%pGg", &served[i]);
			ashlar_free(p);
		}
	}
}

/* Refused every time, not only when the free list happens to be empty. */
static void other_flags_are_refused(struct kunit *test)
{
	static const gfp_t refused[] = {
		__GFP_DMA,     __GFP_DMA32,    __GFP_HIGHMEM,
		__GFP_MOVABLE, __GFP_THISNODE,
	};
	struct ashlar_cache *cache = ashlar_cache_create("flags", 64, 0, NULL);
	void *block = ashlar_alloc(64, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, cache);
	ashlar_free(ashlar_cache_alloc(cache, GFP_KERNEL));
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		gfp_t gfp = GFP_KERNEL | refused[i];

		KUNIT_EXPECT_NULL(test, ashlar_alloc(64, gfp));
		KUNIT_EXPECT_NULL(test, ashlar_alloc(SZ_256K, gfp));
		KUNIT_EXPECT_NULL(test, ashlar_alloc_aligned(64, 64, gfp));
		KUNIT_EXPECT_NULL(test, ashlar_realloc(block, 60, gfp));
		KUNIT_EXPECT_NULL(test, ashlar_cache_alloc(cache, gfp));
		KUNIT_EXPECT_NULL(test, ashlar_arena_create("flags", 0, gfp));
	}
	ashlar_free(block);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

static void nofail_passes_the_limit(struct kunit *test)
{
	static const size_t wanted[] = { 16, 3000, SZ_256K, HUGE_SIZE };
	struct ashlar_cache *cache = ashlar_cache_create("nofail", 64, 0, NULL);
	const gfp_t nofail = GFP_NOFS | __GFP_NOFAIL;
	size_t held = support_held_after_trim(), limit = ashlar_set_limit(1);
	struct ashlar_arena *arena;
	void *p = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		KUNIT_EXPECT_NULL(test, ashlar_alloc(wanted[i], GFP_NOFS));
		p = ashlar_realloc(p, wanted[i], nofail);
		KUNIT_EXPECT_NOT_NULL(test, p);
	}
	ashlar_free(p);
	p = ashlar_cache_alloc(cache, nofail);
	KUNIT_EXPECT_NOT_NULL(test, p);
	ashlar_cache_free(cache, p);
	arena = ashlar_arena_create("nofail", ASHLAR_ARENA_CONCURRENT, nofail);
	KUNIT_EXPECT_TRUE(test, arena && ashlar_arena_alloc(arena, 9000, 0));
	ashlar_arena_destroy(arena);

	ashlar_set_limit(limit);
	KUNIT_EXPECT_LE(test, support_held_after_trim(), held);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

static struct kunit_case context_cases[] = {
	KUNIT_CASE(under_a_spinlock),
	KUNIT_CASE(in_a_softirq),
	KUNIT_CASE(in_a_hardirq),
	KUNIT_CASE(in_a_hardirq_on_another_cpu),
	KUNIT_CASE(an_nmi_is_refused),
	KUNIT_CASE(ordinary_flags_are_served),
	KUNIT_CASE(other_flags_are_refused),
	KUNIT_CASE(nofail_passes_the_limit),
	{}
};

SUPPORT_SUITE("ashlar-context", context_cases);
