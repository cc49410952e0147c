/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Variable arguments, from the compiler's own header. */
#ifndef ASHLAR_SHIM_LINUX_STDARG_H
#define ASHLAR_SHIM_LINUX_STDARG_H

#include <stdarg.h>

#endif /* ASHLAR_SHIM_LINUX_STDARG_H */
