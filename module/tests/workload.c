// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Works Ashlar from loading until unloading: in unbound threads, which the
 * scheduler preempts and moves, in a softirq and in a hardirq. All of them swap
 * blocks through one table, so any context frees what any other allocated.
 * A damaged block is a warning.
 */
#include <kernel/compat.h>

#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include <ashlar/ashlar.h>

#define SLOTS 1024
#define THREADS 3
#define CACHE_SIZE 72

struct block {
	size_t size;
	unsigned long seal;
};

struct actor {
	struct rnd_state random;
	struct ashlar_arena *arena;
	gfp_t gfp;
	unsigned long steps;
	struct task_struct *thread;
	struct hrtimer timer;
	bool timed;
};

static struct block *slots[SLOTS];
static struct ashlar_cache *cache;
static struct actor threads[THREADS], softirq, hardirq;
static unsigned long refusals;

module_param_named(thread_steps, threads[0].steps, ulong, 0444);
module_param_named(softirq_steps, softirq.steps, ulong, 0444);
module_param_named(hardirq_steps, hardirq.steps, ulong, 0444);
module_param(refusals, ulong, 0444);

static u32 below(struct actor *actor, u32 bound)
{
	return prandom_u32_state(&actor->random) % bound;
}

static size_t draw_size(struct actor *actor)
{
	size_t most = SZ_512;

	if (!below(actor, 8))
		most = SZ_16K;
	if (!below(actor, 64))
		most = SZ_256K;
	if (!below(actor, 2048))
		most = SZ_4M + SZ_2M;
	return sizeof(struct block) + 1 + below(actor, most);
}

static bool granted(const void *p)
{
	if (!p)
		WRITE_ONCE(refusals, READ_ONCE(refusals) + 1);
	return p;
}

static struct block *seal(struct block *block, size_t size)
{
	if (!granted(block))
		return NULL;
	block->size = size;
	block->seal = (unsigned long)block ^ size;
	((u8 *)block)[size - 1] = size;
	return block;
}

static void verify(const struct block *block, unsigned long address)
{
	WARN_ON(block->seal != (address ^ block->size) ||
		((u8 *)block)[block->size - 1] != (u8)block->size);
}

static void discard(struct block *block)
{
	if (block) {
		verify(block, (unsigned long)block);
		block->seal = 0;
	}
	ashlar_free(block);
}

static struct block *grow(struct block *old, size_t more, gfp_t gfp)
{
	size_t size = (old ? old->size : 0) + more;
	unsigned long address = (unsigned long)old;
	struct block *block;

	/* It may be the cache's, and those cannot be resized. */
	if (old && old->size == CACHE_SIZE)
		return old;
	block = ashlar_realloc(old, size, gfp);
	if (!granted(block))
		return old;
	if (address)
		verify(block, address);
	return seal(block, size);
}

static void use_arena(struct actor *actor)
{
	size_t size = sizeof(struct block) + 1 + below(actor, SZ_2K);

	seal(ashlar_arena_alloc(actor->arena, size, 0), size);
	if (!below(actor, 64))
		ashlar_arena_reset(actor->arena);
}

static void step(struct actor *actor)
{
	struct block **slot = &slots[below(actor, SLOTS)];
	size_t size = draw_size(actor);
	gfp_t gfp = actor->gfp;
	struct block *block;

	switch (below(actor, 8)) {
	case 0:
		block = seal(ashlar_cache_alloc(cache, gfp), CACHE_SIZE);
		break;
	case 1:
		block = grow(xchg(slot, NULL), size, gfp);
		break;
	case 2:
		block = ashlar_alloc_aligned(size, SZ_256, gfp | __GFP_ZERO);
		WARN_ON((unsigned long)block % SZ_256);
		WARN_ON(block && (block->seal || ((u8 *)block)[size - 1]));
		seal(block, size);
		break;
	case 3:
		use_arena(actor);
		fallthrough;
	default:
		block = seal(ashlar_alloc(size, gfp), size);
	}
	discard(xchg(slot, block));
	WRITE_ONCE(actor->steps, actor->steps + 1);
}

static int run_thread(void *actor)
{
	/* The shell that drives the test needs its turn. */
	set_user_nice(current, MAX_NICE);
	while (!kthread_should_stop()) {
		step(actor);
		if (!below(actor, 64))
			usleep_range(100, 200);
		cond_resched();
	}
	return 0;
}

static enum hrtimer_restart run_timer(struct hrtimer *timer)
{
	struct actor *actor = container_of(timer, struct actor, timer);
	u64 start = ktime_get_ns();

	WARN_ON(actor == &hardirq ? !in_hardirq() : !in_serving_softirq());
	for (int i = 0; i < 4; i++)
		step(actor);
	/* However slow the machine, the threads keep most of it. */
	hrtimer_forward_now(timer,
			    NSEC_PER_MSEC + 4 * (ktime_get_ns() - start));
	return HRTIMER_RESTART;
}

static int prepare(struct actor *actor, const char *name, gfp_t gfp)
{
	static unsigned int seed;

	prandom_seed_state(&actor->random, ++seed);
	actor->gfp = gfp | __GFP_NOWARN;
	actor->arena = ashlar_arena_create(name, 0, actor->gfp);
	return actor->arena ? 0 : -ENOMEM;
}

static int start_worker(struct actor *actor)
{
	struct task_struct *thread;

	if (prepare(actor, "workload-thread", GFP_KERNEL | __GFP_NORETRY))
		return -ENOMEM;
	thread = kthread_run(run_thread, actor, "workload");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	actor->thread = thread;
	return 0;
}

static int start_timer(struct actor *actor, enum hrtimer_mode mode)
{
	if (prepare(actor, "workload-timer", GFP_ATOMIC))
		return -ENOMEM;
	hrtimer_setup(&actor->timer, run_timer, CLOCK_MONOTONIC, mode);
	actor->timed = true;
	hrtimer_start(&actor->timer, 0, mode);
	return 0;
}

static void stop(struct actor *actor)
{
	if (actor->thread)
		kthread_stop(actor->thread);
	if (actor->timed)
		hrtimer_cancel(&actor->timer);
	if (actor->arena)
		ashlar_arena_destroy(actor->arena);
}

static void workload_exit(void)
{
	int i;

	stop(&hardirq);
	stop(&softirq);
	for (i = 0; i < THREADS; i++)
		stop(&threads[i]);
	for (i = 0; i < SLOTS; i++)
		discard(slots[i]);
	WARN_ON(ashlar_cache_destroy(cache));
}
module_exit(workload_exit);

static int __init workload_init(void)
{
	int error;

	cache = ashlar_cache_create("workload", CACHE_SIZE, 0, NULL);
	if (!cache)
		return -ENOMEM;
	error = start_timer(&softirq, HRTIMER_MODE_REL_SOFT);
	if (!error)
		error = start_timer(&hardirq, HRTIMER_MODE_REL_HARD);
	for (int i = 0; i < THREADS && !error; i++)
		error = start_worker(&threads[i]);
	if (error)
		workload_exit();
	return error;
}
module_init(workload_init);

MODULE_DESCRIPTION("Works Ashlar from every context");
MODULE_LICENSE("Dual MIT/GPL");
