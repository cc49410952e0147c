/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * From an address in a function to where its caller's registers are, by the call
 * frame information in .eh_frame. The DWARF standard and the Linux Standard Base
 * describe that. Only three registers matter for a backtrace.
 */
#ifndef ASHLAR_STATS_CFI_H
#define ASHLAR_STATS_CFI_H

#include "loaded.h"

/* DWARF's numbers of the stack pointer and the frame pointer. */
#if defined(__x86_64__)
#define DWARF_SP 7
#define DWARF_FP 6
#else
#define DWARF_SP 31
#define DWARF_FP 29
#endif

/* What an offset is counted from. The CFA is the caller's stack pointer. */
enum cfi_base {
	BASE_UNKNOWN,
	BASE_SP,
	BASE_FP,
	BASE_CFA,
	BASE_UNCHANGED, /* the register was not saved, and still has its value */
};

/* Zeroes are a rule that ends the walk. */
struct cfi_rule {
	int32_t cfa_offset, fp_offset, return_offset;
	uint8_t cfa_base, fp_base, return_base;
	uint8_t cfa_is_stored : 1; /* it is at that address, and not that address */
	uint8_t is_signal_frame : 1;
};

/* @description is the address of a function's FDE, or 0. */
struct cfi_rule cfi_find_rule(const struct loaded *object,
			      uintptr_t description, uintptr_t address);

/* The start of the function that the FDE at @description is for, or 0. */
uintptr_t cfi_function(const struct loaded *object, uintptr_t description);

#endif /* ASHLAR_STATS_CFI_H */
