// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * What Ashlar's own suites may call. This is built only along with them, and a
 * module has to import the namespace to use any of it.
 */
#include <linux/export.h>

#include <core/base/limit.h>
#include <core/report/verify.h>
#include <core/slab/pool.h>

EXPORT_FOR_TESTS(ashlar_class_table);
EXPORT_FOR_TESTS(ashlar_parse_size);
EXPORT_FOR_TESTS(ashlar_set_limit);
EXPORT_FOR_TESTS(ashlar_pool_slab_capacity);
#if ASHLAR_SHADOWED
EXPORT_FOR_TESTS(ashlar_verify_heap);
#endif
