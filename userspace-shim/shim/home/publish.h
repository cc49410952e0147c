/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_HOME_PUBLISH_H
#define ASHLAR_HOME_PUBLISH_H

typedef void (*hook_fn)(void);

/* If set, called with no lock held whenever the figures have changed. */
extern hook_fn publish_hook, background_hook;

#endif /* ASHLAR_HOME_PUBLISH_H */
