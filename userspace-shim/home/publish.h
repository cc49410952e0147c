/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_HOME_PUBLISH_H
#define ASHLAR_HOME_PUBLISH_H

#include <stdbool.h>

typedef void (*hook_fn)(void);

/* If set, called with no lock held whenever the figures have changed. */
extern hook_fn publish_hook, background_hook;

/* Whether a hook may want to start a thread. */
extern bool ashlar_hooks_start_threads;
/* Set around a free whose caller may hold a lock that starting one needs. */
extern __thread bool ashlar_threads_deferred;

#endif /* ASHLAR_HOME_PUBLISH_H */
