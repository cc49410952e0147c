// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Code that breaks the kernel's rules, and a heap that is broken by hand. */
#include <core/alloc/fastpath.h>
#include <core/cpu/ownership.h>
#include <core/report/verify.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>
#include <stdlib.h>

static DEFINE_SPINLOCK(first_lock);
static DEFINE_SPINLOCK(second_lock);
static DEFINE_SPINLOCK(third_lock);

static void nest(spinlock_t *outer, spinlock_t *inner)
{
	spin_lock(outer);
	spin_lock(inner);
	spin_unlock(inner);
	spin_unlock(outer);
}

static void allocate(void *unused)
{
	ashlar_alloc(1, GFP_KERNEL);
}

static void break_a_rule(const char *name)
{
	unsigned long flags;

	nest(&first_lock, &second_lock);
	nest(&second_lock, &third_lock);
	if (!strcmp(name, "cycle"))
		nest(&third_lock, &first_lock);
	if (!strcmp(name, "recursion"))
		nest(&first_lock, &first_lock);
	if (!strcmp(name, "unlock"))
		spin_unlock(&first_lock);
	if (!strcmp(name, "interrupt"))
		on_each_cpu(allocate, NULL, true);

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	if (!strcmp(name, "pages"))
		alloc_pages_exact(PAGE_SIZE, GFP_KERNEL);
	free_pages_exact(alloc_pages_exact(PAGE_SIZE, GFP_ATOMIC), PAGE_SIZE);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	spin_lock(&first_lock);
	if (!strcmp(name, "vmalloc"))
		__vmalloc(PAGE_SIZE, GFP_KERNEL);
	spin_unlock(&first_lock);
}

/* How often the heap is another between two looks. */
static int count_moves(void)
{
	int moves = 0;

	for (int i = 0; i < 100; i++) {
		struct heap *heap = this_heap();

		moves += heap != this_heap();
	}
	return moves;
}

static bool moves_only_when_unlocked(void)
{
	unsigned long flags;
	int locked;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	locked = count_moves();
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return !locked && count_moves() > 10;
}

static void break_the_heap(const char *name)
{
	static void *objects[128];
	struct ashlar_slab *slab;
	struct bin *bin;

	migrate_disable();
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		objects[i] = ashlar_alloc(3000, GFP_KERNEL);
	/* Until a flush makes the bin own a slab, which has several pages. */
	bin = heap_bin(this_heap(), slab_of(objects[0])->pool);
	for (size_t i = 32; !bin->owned_pages && i < ARRAY_SIZE(objects);
	     i += 2)
		ashlar_free(objects[i]);
	slab = list_first_entry(&bin->owned, struct ashlar_slab, list);

	if (!strcmp(name, "count"))
		slab->nr_free--;
	if (!strcmp(name, "remote"))
		atomic_set(&slab->remote, 1 << 16);
	if (!strcmp(name, "owner"))
		slab->owner = NULL;
	if (!strcmp(name, "page"))
		slab_attach(slab->base + PAGE_SIZE, NULL);
	if (!strcmp(name, "circle"))
		link_set(bin->head, bin->head);
	if (!strcmp(name, "stray"))
		link_set(bin->head, ashlar_alloc(500, GFP_KERNEL));
	if (!strcmp(name, "lost"))
		bin->head = link_next(bin->head);
	ashlar_verify_heap(true);
}

int main(int argc, char **argv)
{
	ashlar_free(ashlar_alloc(1, GFP_KERNEL));
	if (argc != 2 || !moves_only_when_unlocked())
		return 1;
	break_a_rule(argv[1]);
	break_the_heap(argv[1]);
	_Exit(0);
}
