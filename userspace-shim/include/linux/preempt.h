/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_SHIM_LINUX_PREEMPT_H
#define ASHLAR_SHIM_LINUX_PREEMPT_H

#define in_nmi() 0

#endif /* ASHLAR_SHIM_LINUX_PREEMPT_H */
