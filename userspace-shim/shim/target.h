/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Refuses the targets that Ashlar is not tested on. This comes before any system
 * header, which a wrong target may well be missing.
 */
#if __SIZEOF_POINTER__ != 8
#error "Ashlar needs a 64-bit target: it spends address space freely"
#elif !defined(__x86_64__) && !defined(__AARCH64EL__) && !defined(__riscv) && \
	!(defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)) &&            \
	!defined(__s390x__)
#error "Ashlar supports only x86-64, arm64, riscv64, ppc64le and s390x"
#endif
