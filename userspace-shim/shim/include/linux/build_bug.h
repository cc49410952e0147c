/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Assertions that are checked at compile time. */
#ifndef ASHLAR_SHIM_LINUX_BUILD_BUG_H
#define ASHLAR_SHIM_LINUX_BUILD_BUG_H

#undef static_assert
/* The message is optional, and ISO C wants something for the dots. */
#define static_assert(...) assert_first(__VA_ARGS__, 0)
#define assert_first(condition, ...) _Static_assert(condition, #condition)

#endif /* ASHLAR_SHIM_LINUX_BUILD_BUG_H */
