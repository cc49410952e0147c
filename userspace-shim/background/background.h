/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* ASHLAR_BACKGROUND: a helper thread returns free memory while the process sleeps. */
#ifndef ASHLAR_BACKGROUND_H
#define ASHLAR_BACKGROUND_H

#include <stdbool.h>

extern bool ashlar_background_enabled;

/* Set while libc may hold a lock that starting a thread needs. */
extern __thread bool ashlar_background_deferred;

#endif /* ASHLAR_BACKGROUND_H */
