/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Linux system calls without libc. A failure returns the negated errno.
 *
 * libc's syscall() will not do: tools such as Yocto's pseudo wrap it with code
 * that allocates.
 */
#ifndef ASHLAR_KERNEL_OS_SYSCALL_H
#define ASHLAR_KERNEL_OS_SYSCALL_H

#include <sys/syscall.h>

#include "../../target.h"

#if defined(__x86_64__)

static inline long raw_syscall(long number, long a, long b, long c, long d,
			       long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

#elif defined(__aarch64__)

static inline long raw_syscall(long number, long a, long b, long c, long d,
			       long e, long f)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d;
	register long x4 __asm__("x4") = e;
	register long x5 __asm__("x5") = f;

	__asm__ volatile("svc #0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
}

#elif defined(__riscv)

static inline long raw_syscall(long number, long a, long b, long c, long d,
			       long e, long f)
{
	register long a7 __asm__("a7") = number;
	register long a0 __asm__("a0") = a;
	register long a1 __asm__("a1") = b;
	register long a2 __asm__("a2") = c;
	register long a3 __asm__("a3") = d;
	register long a4 __asm__("a4") = e;
	register long a5 __asm__("a5") = f;

	__asm__ volatile("ecall"
			 : "+r"(a0)
			 : "r"(a7), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5)
			 : "memory");
	return a0;
}

#elif defined(__powerpc64__)

static inline long raw_syscall(long number, long a, long b, long c, long d,
			       long e, long f)
{
	register long r0 __asm__("r0") = number;
	register long r3 __asm__("r3") = a;
	register long r4 __asm__("r4") = b;
	register long r5 __asm__("r5") = c;
	register long r6 __asm__("r6") = d;
	register long r7 __asm__("r7") = e;
	register long r8 __asm__("r8") = f;

	/* A failure sets the summary overflow bit, and its errno is positive. */
	__asm__ volatile("sc; bns+ 1f; neg %1, %1; 1:"
			 : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5), "+r"(r6),
			   "+r"(r7), "+r"(r8)
			 :
			 : "r9", "r10", "r11", "r12", "cr0", "ctr", "xer",
			   "memory");
	return r3;
}

#elif defined(__s390x__)

static inline long raw_syscall(long number, long a, long b, long c, long d,
			       long e, long f)
{
	/* mmap alone takes the address of its arguments. */
	long in_memory[] = { a, b, c, d, e, f };
	long first = number == SYS_mmap ? (long)in_memory : a;

	register long r1 __asm__("r1") = number;
	register long r2 __asm__("r2") = first;
	register long r3 __asm__("r3") = b;
	register long r4 __asm__("r4") = c;
	register long r5 __asm__("r5") = d;
	register long r6 __asm__("r6") = e;
	register long r7 __asm__("r7") = f;

	__asm__ volatile("svc 0"
			 : "+d"(r2)
			 : "d"(r1), "d"(r3), "d"(r4), "d"(r5), "d"(r6), "d"(r7),
			   "m"(in_memory)
			 : "memory");
	return r2;
}

#endif

#endif /* ASHLAR_KERNEL_OS_SYSCALL_H */
