/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What operator new needs of the program's C++ library. */
#ifndef ASHLAR_LIBC_CXX_LIBRARY_H
#define ASHLAR_LIBC_CXX_LIBRARY_H

#define GET_NEW_HANDLER "_ZSt15get_new_handlerv"
#define THROW_BAD_ALLOC "_ZSt17__throw_bad_allocv"

typedef void (*new_handler_t)(void);

/* These are in new_static.c, new_shared.c or new_weak.c, as the link needs. */
new_handler_t ashlar_get_new_handler(void);
__attribute__((noreturn)) void ashlar_throw_bad_alloc(void);

/*
 * This is called while there is still memory, so that those two can work
 * without any.
 */
void ashlar_cxx_prepare(void);

/*
 * Looks up a function of the C++ library in a dynamic link, and returns it or
 * NULL. The result is kept in *@cache, since a lookup is slow and may need
 * memory.
 */
void *ashlar_cxx_function(void **cache, const char *name);

#endif /* ASHLAR_LIBC_CXX_LIBRARY_H */
