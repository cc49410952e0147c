// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "linked.h"
#include "loaded.h"

__weak int linked_backtrace(frame_fn *fn,
			    void *argument) __asm__("_Unwind_Backtrace");
__weak uintptr_t linked_get_ip(void *context,
			       int *exact) __asm__("_Unwind_GetIPInfo");
__weak uintptr_t linked_get_cfa(void *context) __asm__("_Unwind_GetCFA");
__weak const void *linked_find_fde(void *address,
				   void *bases) __asm__("_Unwind_Find_FDE");
__weak void linked_registry(void) __asm__("__register_frame_info_bases");

/* See mark_code in build.mk. */
extern LINKED_IF_ANY char __start_ashlar_text[], __stop_ashlar_text[];

void find_linked(struct unwinder *unwinder, struct code_range *own_code)
{
	*unwinder = (struct unwinder){ linked_backtrace, linked_get_ip,
				       linked_get_cfa, linked_find_fde,
				       linked_registry };
	own_code->start = (uintptr_t)__start_ashlar_text;
	own_code->size = (uintptr_t)__stop_ashlar_text - own_code->start;
}

#ifndef __GLIBC__
int ashlar_find_object(void *address, struct found_object *found)
{
	struct loaded object;

	if (!ashlar_loaded_find((uintptr_t)address, &object))
		return -1;
	*found = (struct found_object){ .start = object.start,
					.end = object.start + object.size };
	for (size_t i = 0; i < object.nr_segments; i++)
		if (object.segments[i].p_type == PT_GNU_EH_FRAME)
			found->eh_frame_header =
				object.bias + object.segments[i].p_vaddr;
	return 0;
}
#endif
