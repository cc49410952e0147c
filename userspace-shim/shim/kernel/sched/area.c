// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/bitops.h>
#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/string.h>

#include "../os/os.h"
#include "area.h"

/*
 * The first need no system call. Chunk n then has areas 2^n to 2^(n+1). Chunks would
 * outlast a plugin that is unloaded, so a library that may be one has more of the
 * first, which costs it a page fault.
 */
#ifdef ASHLAR_NEVER_UNLOADED
#define NR_STATIC 4
#else
#define NR_STATIC 256
#endif

#define HIDDEN __attribute__((visibility("hidden")))
extern char model[] __asm__("__start_ashlar_percpu") HIDDEN;
extern char model_end[] __asm__("__stop_ashlar_percpu") HIDDEN;

__thread void *ashlar_this_area = model;
unsigned int ashlar_nr_cpu_ids = 1;

static DEFINE_MUTEX(areas_lock);
static struct cpu_area first_areas[NR_STATIC];
static struct cpu_area *chunks[32];
static struct cpu_area *unused;

void *ashlar_area_of(unsigned int cpu)
{
	if (cpu < NR_STATIC)
		return &first_areas[cpu];
	return &chunks[__fls(cpu)][cpu - BIT(__fls(cpu))];
}

/* Returns false if there is no memory. */
static bool get_chunk(unsigned int order)
{
	if (!chunks[order])
		chunks[order] =
			os_map(NULL, BIT(order) * sizeof(struct cpu_area));
	return chunks[order];
}

static struct cpu_area *area_create(void)
{
	unsigned int cpu = ashlar_nr_cpu_ids;
	struct cpu_area *area;

	if (cpu >= NR_STATIC && !get_chunk(__fls(cpu)))
		return NULL;
	area = ashlar_area_of(cpu);
	/* Not the lock, which offline threads may be holding. */
	memcpy(area->variable + sizeof(area->lock), model + sizeof(area->lock),
	       model_end - model - sizeof(area->lock));
	area->cpu = cpu;
	/* Pairs with nr_cpu_ids. */
	smp_store_release(&ashlar_nr_cpu_ids, cpu + 1);
	return area;
}

struct cpu_area *area_get(void)
{
	struct cpu_area *area;

	mutex_lock(&areas_lock);
	area = unused ?: area_create();
	if (area) {
		unused = area->next_unused;
		area->twin = NULL;
		WRITE_ONCE(area->online, true);
	}
	mutex_unlock(&areas_lock);
	return area;
}

void area_put(struct cpu_area *area)
{
	mutex_lock(&areas_lock);
	WRITE_ONCE(area->online, false);
	area->next_unused = unused;
	unused = area;
	mutex_unlock(&areas_lock);
}

struct cpu_area *this_area(void)
{
	return ashlar_this_area == model ? NULL : ashlar_this_area;
}

void area_switch(struct cpu_area *area)
{
	ashlar_this_area = area ?: (void *)model;
}
