// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * What Ashlar's own suites may call. This is built only along with them, and a
 * module has to import the namespace to use any of it.
 */
#include <linux/export.h>

#include <core/base/limit.h>
#include <core/cpu/stock.h>
#include <core/report/verify.h>
#include <core/sample/sample.h>
#include <core/sample/stacks.h>

#include "glue.h"

EXPORT_FOR_TESTS(ashlar_class_table);
EXPORT_FOR_TESTS(ashlar_count_reclaimable);
EXPORT_FOR_TESTS(ashlar_page_mark);
EXPORT_FOR_TESTS(ashlar_parse_size);
EXPORT_FOR_TESTS(ashlar_set_limit);
EXPORT_FOR_TESTS(ashlar_pool_slab_capacity);
EXPORT_FOR_TESTS(ashlar_slab_create);
EXPORT_FOR_TESTS(ashlar_slab_discard);
EXPORT_FOR_TESTS(ashlar_slabs_destroy);
EXPORT_FOR_TESTS(ashlar_sampling_start);
EXPORT_FOR_TESTS(ashlar_sampling_restart);
EXPORT_FOR_TESTS(ashlar_sampling_stop);
EXPORT_FOR_TESTS(ashlar_stacks_charge);
EXPORT_FOR_TESTS(ashlar_stacks_uncharge);
#if ASHLAR_SHADOWED
EXPORT_FOR_TESTS(ashlar_verify_heap);
#endif
