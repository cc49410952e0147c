// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Learns which locks are taken under which, and stops at the first step that
 * closes a cycle, whether or not two threads have ever met in it.
 */
#include <linux/bitops.h>
#include <linux/atomic.h>
#include <linux/lockdep.h>
#include <stdlib.h>
#include <string.h>

#include "../os/os.h"

#ifdef CONFIG_ASHLAR_DEBUG

#define MAX_CLASSES BITS_PER_LONG

static const char *names[MAX_CLASSES];

/*
 * These are sets of lock classes: those ever taken under each class, and those
 * held now.
 */
static unsigned long inner[MAX_CLASSES];
static __thread unsigned long held;

static __noreturn void violation(const char *subject, const char *verb,
				 const char *object)
{
	os_warn("locking: %s %s %s", subject, verb, object);
	abort();
}

static unsigned int class_of(const char *name)
{
	for (unsigned int id = 0; id < MAX_CLASSES; id++) {
		const char *known = READ_ONCE(names[id]);

		if (!known && try_cmpxchg(&names[id], &known, name))
			return id;
		if (known == name || !strcmp(known, name))
			return id;
	}
	violation(name, "is", "one class too many");
}

/* Returns @id and every class that has been taken under it, at any depth. */
static unsigned long reach_of(unsigned int id)
{
	unsigned long reached = BIT(id), visited = 0;

	while (reached != visited) {
		id = __ffs(reached & ~visited);
		visited |= BIT(id);
		reached |= __atomic_load_n(&inner[id], __ATOMIC_SEQ_CST);
	}
	return reached;
}

void ashlar_lock_acquire(const char *name)
{
	unsigned int id = class_of(name);

	for (unsigned long rest = held; rest; rest &= rest - 1) {
		unsigned int outer = __ffs(rest);

		if (READ_ONCE(inner[outer]) & BIT(id))
			continue;
		/*
		 * The order is recorded before it is checked, so one of two
		 * racing threads sees both.
		 */
		__atomic_or_fetch(&inner[outer], BIT(id), __ATOMIC_SEQ_CST);
		if (reach_of(id) & BIT(outer))
			violation(name, "is taken out of order, under",
				  names[outer]);
	}
	held |= BIT(id);
}

void ashlar_lock_release(const char *name)
{
	unsigned int id = class_of(name);

	if (!(held & BIT(id)))
		violation(name, "is released but", "not held");
	held &= ~BIT(id);
}

bool ashlar_preemptible(void)
{
	return !held;
}

void ashlar_might_sleep(const char *function)
{
	if (held)
		violation(function, "may sleep, under", names[__ffs(held)]);
}

#endif /* CONFIG_ASHLAR_DEBUG */
