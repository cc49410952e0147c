// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What other modules may call. The core itself knows nothing of modules. */
#include <linux/export.h>

#include <ashlar/ashlar.h>

#include "glue.h"

EXPORT_SYMBOL_GPL(ashlar_alloc);
EXPORT_SYMBOL_GPL(ashlar_alloc_aligned);
EXPORT_SYMBOL_GPL(ashlar_realloc);
EXPORT_SYMBOL_GPL(ashlar_free);
EXPORT_SYMBOL_GPL(ashlar_size);
EXPORT_SYMBOL_GPL(ashlar_trim);

EXPORT_SYMBOL_GPL(ashlar_cache_create);
EXPORT_SYMBOL_GPL(ashlar_cache_alloc);
EXPORT_SYMBOL_GPL(ashlar_cache_free);
EXPORT_SYMBOL_GPL(ashlar_cache_alloc_bulk);
EXPORT_SYMBOL_GPL(ashlar_cache_free_bulk);
EXPORT_SYMBOL_GPL(ashlar_cache_destroy);

EXPORT_SYMBOL_GPL(ashlar_read_stats);
EXPORT_SYMBOL_GPL(ashlar_for_each_usage);
EXPORT_SYMBOL_GPL(ashlar_version);

EXPORT_SYMBOL_GPL(ashlar_arena_create);
EXPORT_SYMBOL_GPL(ashlar_arena_create_in);
EXPORT_SYMBOL_GPL(ashlar_arena_destroy);
EXPORT_SYMBOL_GPL(ashlar_arena_set_limit);
EXPORT_SYMBOL_GPL(ashlar_arena_alloc_slow);
EXPORT_SYMBOL_GPL(ashlar_arena_zalloc);
EXPORT_SYMBOL_GPL(ashlar_arena_zalloc_array);
EXPORT_SYMBOL_GPL(ashlar_arena_resize);
EXPORT_SYMBOL_GPL(ashlar_arena_realloc);
EXPORT_SYMBOL_GPL(ashlar_arena_memdup);
EXPORT_SYMBOL_GPL(ashlar_arena_strdup);
EXPORT_SYMBOL_GPL(ashlar_arena_printf);
EXPORT_SYMBOL_GPL(ashlar_arena_add_cleanup);
EXPORT_SYMBOL_GPL(ashlar_arena_owns);
EXPORT_SYMBOL_GPL(ashlar_arena_mark);
EXPORT_SYMBOL_GPL(ashlar_arena_rewind);
EXPORT_SYMBOL_GPL(ashlar_arena_reset);
EXPORT_SYMBOL_GPL(ashlar_arena_trim);
EXPORT_SYMBOL_GPL(ashlar_arena_used);
EXPORT_SYMBOL_GPL(ashlar_arena_reserved);

EXPORT_SYMBOL_GPL(ashlar_strtab_create);
EXPORT_SYMBOL_GPL(ashlar_intern);
EXPORT_SYMBOL_GPL(ashlar_strtab_find);
EXPORT_SYMBOL_GPL(ashlar_strtab_count);
EXPORT_SYMBOL_GPL(ashlar_strtab_name);
EXPORT_SYMBOL_GPL(ashlar_interned_len);
EXPORT_SYMBOL_GPL(ashlar_interned_id);
EXPORT_SYMBOL_GPL(ashlar_interned_data);

EXPORT_SYMBOL_GPL(ashlar_owns);
EXPORT_SYMBOL_GPL(ashlar_kmalloc);
EXPORT_SYMBOL_GPL(ashlar_kmalloc_node);
EXPORT_SYMBOL_GPL(ashlar_kvmalloc_node);
EXPORT_SYMBOL_GPL(ashlar_krealloc);
EXPORT_SYMBOL_GPL(ashlar_kvrealloc);
EXPORT_SYMBOL_GPL(ashlar_kvasprintf);
EXPORT_SYMBOL_GPL(ashlar_kasprintf);
EXPORT_SYMBOL_GPL(ashlar_ksize);
EXPORT_SYMBOL_GPL(ashlar_kfree);
EXPORT_SYMBOL_GPL(ashlar_kfree_sensitive);
EXPORT_SYMBOL_GPL(ashlar_kfree_later);
EXPORT_SYMBOL_GPL(ashlar_kfree_rcu);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_adopt);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_destroy);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_shrink);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_alloc);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_alloc_node);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_alloc_bulk);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_free);
EXPORT_SYMBOL_GPL(ashlar_kmem_cache_free_bulk);
