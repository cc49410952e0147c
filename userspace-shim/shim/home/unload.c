// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Gives the heap back as a plugin that has Ashlar inside is unloaded. Blocks that
 * are still allocated stay, since the plugin may have left them to its host.
 *
 * A destructor cannot tell dlclose() from exit(), when other threads may still be
 * allocating. So this does only what is safe at any time, and leaves a working heap.
 */
#include <ashlar/alloc.h>
#include <elf.h>
#include <linux/preempt.h>

#include "../kernel/mm/address_space.h"
#include "../kernel/mm/mapping.h"

/* The linker defines this for the file that we are in, unless that is static. */
extern const Elf64_Dyn own_dynamic_section[] __asm__("_DYNAMIC")
	__attribute__((__weak__, __visibility__("hidden")));

/* Only a program has DT_DEBUG, and our own shared libraries are never deleted. */
static bool may_be_unloaded(void)
{
	const Elf64_Dyn *entry = own_dynamic_section;

	for (; entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_DEBUG ||
		    (entry->d_tag == DT_FLAGS_1 &&
		     entry->d_un.d_val & DF_1_NODELETE))
			return false;
	return entry;
}

/* This priority runs after the plugin's own destructors, which may free. */
static __attribute__((__destructor__(101))) void give_heap_back(void)
{
	if (!may_be_unloaded() || !space_mapped() || preempt_count())
		return;
	ashlar_trim();
	spin_lock(&zones.lock);
	segments_release_all();
	spin_unlock(&zones.lock);
}
