/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Comes before any system header, which a wrong target may well be missing. */
#if __SIZEOF_POINTER__ != 8
#error "Ashlar needs a 64-bit target: it spends address space freely"
#endif
