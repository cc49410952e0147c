/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_HOME_PUBLISH_H
#define ASHLAR_HOME_PUBLISH_H

/* If set, called with no lock held whenever the figures have changed. */
extern void (*publish_hook)(void);
extern void (*background_hook)(void);

#endif /* ASHLAR_HOME_PUBLISH_H */
