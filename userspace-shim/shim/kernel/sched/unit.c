// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Hands out per-CPU units, and so CPU numbers, to the threads that come online. */
#include <linux/bitops.h>
#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/string.h>

#include "../os/os.h"
#include "unit.h"

/*
 * The first units are static, and need no system call. After those, array n has
 * the units from 2^n up to 2^(n+1). Arrays would outlast a plugin that is
 * unloaded, so a library that may be one has more static units, which cost it a
 * page fault.
 */
#ifdef ASHLAR_NEVER_UNLOADED
#define NR_STATIC 4
#else
#define NR_STATIC 256
#endif

#define HIDDEN __attribute__((visibility("hidden")))
extern char model[] __asm__("__start_ashlar_percpu") HIDDEN;
extern char model_end[] __asm__("__stop_ashlar_percpu") HIDDEN;

__thread void *ashlar_this_unit = model;
unsigned int ashlar_nr_cpu_ids = 1;

static DEFINE_MUTEX(units_lock);
static struct percpu_unit first_units[NR_STATIC];
static struct percpu_unit *arrays[32];
static struct percpu_unit *unused;

void *ashlar_unit_of(unsigned int cpu)
{
	if (cpu < NR_STATIC)
		return &first_units[cpu];
	return &arrays[__fls(cpu)][cpu - BIT(__fls(cpu))];
}

/* Maps the array for @order if need be. Returns false if there is no memory. */
static bool get_array(unsigned int order)
{
	if (!arrays[order])
		arrays[order] =
			os_map(NULL, BIT(order) * sizeof(struct percpu_unit));
	return arrays[order];
}

static struct percpu_unit *unit_create(void)
{
	unsigned int cpu = ashlar_nr_cpu_ids;
	struct percpu_unit *unit;

	if (cpu >= NR_STATIC && !get_array(__fls(cpu)))
		return NULL;
	unit = ashlar_unit_of(cpu);
	/*
	 * The model is copied but for its lock, which offline threads may be
	 * holding.
	 */
	memcpy(unit->variable + sizeof(unit->lock), model + sizeof(unit->lock),
	       model_end - model - sizeof(unit->lock));
	unit->cpu = cpu;
	/* This release pairs with the acquire in nr_cpu_ids. */
	smp_store_release(&ashlar_nr_cpu_ids, cpu + 1);
	return unit;
}

struct percpu_unit *unit_get(void)
{
	struct percpu_unit *unit;

	mutex_lock(&units_lock);
	unit = unused ?: unit_create();
	if (unit) {
		unused = unit->next_unused;
		unit->twin = NULL;
		WRITE_ONCE(unit->online, true);
	}
	mutex_unlock(&units_lock);
	return unit;
}

void unit_put(struct percpu_unit *unit)
{
	mutex_lock(&units_lock);
	WRITE_ONCE(unit->online, false);
	unit->next_unused = unused;
	unused = unit;
	mutex_unlock(&units_lock);
}

struct percpu_unit *this_unit(void)
{
	return ashlar_this_unit == model ? NULL : ashlar_this_unit;
}

void unit_switch(struct percpu_unit *unit)
{
	ashlar_this_unit = unit ?: (void *)model;
}
