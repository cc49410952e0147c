/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * C++'s operators under their Itanium ABI names. They are written in C so that
 * no program has to load a C++ library for them.
 */
#ifndef ASHLAR_LIBC_NEW_H
#define ASHLAR_LIBC_NEW_H

#include <ashlar/types.h>

/*
 * Valgrind replaces only functions that have a strong symbol, and it must replace
 * the operators along with malloc. In a static link they have to be weak, so that
 * a program's own win; there new.c gives each a second, strong name.
 */
#ifdef ASHLAR_STRONG_OPERATORS
#define CXX_OPERATOR(symbol) __asm__(#symbol) ASHLAR_API
#define CXX_ALIAS_LINKAGE static __attribute__((unused))
#else
#define CXX_OPERATOR(symbol) __asm__(#symbol) ASHLAR_API __attribute__((weak))
#define CXX_ALIAS_LINKAGE extern ASHLAR_API
#endif

void *cxx_new(size_t size) CXX_OPERATOR(_Znwm);
void *cxx_new_aligned(size_t size, size_t align)
	CXX_OPERATOR(_ZnwmSt11align_val_t);
void cxx_delete(void *p) CXX_OPERATOR(_ZdlPv);
void cxx_delete_aligned(void *p, size_t align)
	CXX_OPERATOR(_ZdlPvSt11align_val_t);

void *cxx_new_array(size_t size) CXX_OPERATOR(_Znam);
void *cxx_new_array_aligned(size_t size, size_t align)
	CXX_OPERATOR(_ZnamSt11align_val_t);
void cxx_delete_sized(void *p, size_t size) CXX_OPERATOR(_ZdlPvm);
void cxx_delete_nothrow(void *p, const void *tag)
	CXX_OPERATOR(_ZdlPvRKSt9nothrow_t);
void cxx_delete_array(void *p) CXX_OPERATOR(_ZdaPv);
void cxx_delete_array_sized(void *p, size_t size) CXX_OPERATOR(_ZdaPvm);
void cxx_delete_array_nothrow(void *p, const void *tag)
	CXX_OPERATOR(_ZdaPvRKSt9nothrow_t);
void cxx_delete_aligned_sized(void *p, size_t size, size_t align)
	CXX_OPERATOR(_ZdlPvmSt11align_val_t);
void cxx_delete_aligned_nothrow(void *p, size_t align, const void *tag)
	CXX_OPERATOR(_ZdlPvSt11align_val_tRKSt9nothrow_t);
void cxx_delete_array_aligned(void *p, size_t align)
	CXX_OPERATOR(_ZdaPvSt11align_val_t);
void cxx_delete_array_aligned_sized(void *p, size_t size, size_t align)
	CXX_OPERATOR(_ZdaPvmSt11align_val_t);
void cxx_delete_array_aligned_nothrow(void *p, size_t align, const void *tag)
	CXX_OPERATOR(_ZdaPvSt11align_val_tRKSt9nothrow_t);

/* Only the shared library defines the nothrow forms of new. */
void *cxx_new_nothrow(size_t size, const void *tag)
	CXX_OPERATOR(_ZnwmRKSt9nothrow_t);
void *cxx_new_array_nothrow(size_t size, const void *tag)
	CXX_OPERATOR(_ZnamRKSt9nothrow_t);
void *cxx_new_aligned_nothrow(size_t size, size_t align, const void *tag)
	CXX_OPERATOR(_ZnwmSt11align_val_tRKSt9nothrow_t);
void *cxx_new_array_aligned_nothrow(size_t size, size_t align, const void *tag)
	CXX_OPERATOR(_ZnamSt11align_val_tRKSt9nothrow_t);

/* Tells whether the program has replaced any throwing form of new. */
bool ashlar_new_is_replaced(void);

#endif /* ASHLAR_LIBC_NEW_H */
