/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The variables by which optional parts of the library follow the allocator. */
#ifndef ASHLAR_HOME_HOOKS_H
#define ASHLAR_HOME_HOOKS_H

typedef void (*hook_fn)(void);

/* If they are set, ashlar_home_publish() calls these with no lock held. */
extern hook_fn publish_hook, background_hook;

/* While sampling is on, this is the return address of the malloc() under way. */
extern __thread void *ashlar_malloc_caller;

#endif /* ASHLAR_HOME_HOOKS_H */
