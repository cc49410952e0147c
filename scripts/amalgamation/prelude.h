/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Ashlar, a memory allocator, as one C file. "make amalgamation" generates it from
 * the sources that are named below, so change those.
 *
 *	cc -O2 main.c ashlar.c
 *
 * gives a program Ashlar's malloc, operator new and ashlar_*() functions. Two macros
 * take parts away:
 *
 *	-DASHLAR_NO_MALLOC	leaves malloc and operator new alone
 *	-DASHLAR_NO_STATS	leaves out ASHLAR_STATS and ASHLAR_STACKS
 */
#ifdef __cplusplus
#error "ashlar.c is C: compile it with cc, or put -x c before it"
#else

#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif

/* The sources are GNU C, whichever -std the program has chosen. */
#define typeof __typeof__

/* Ashlar's own build checks these sources. A program's warnings are for its own. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#else
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Waddress"
#pragma GCC diagnostic ignored "-Wattributes"
#pragma GCC diagnostic ignored "-Wcast-align"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wpointer-arith"
#pragma GCC diagnostic ignored "-Wredundant-decls"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#endif

/*
 * Like the kernel, the sources need -fno-strict-aliasing. clang has no pragma for
 * that, so there every structure may alias. Exceptions pass through operator new.
 * Binding a call lazily takes more stack than malloc may.
 */
#ifdef __clang__
#define ASHLAR_MAY_ALIAS __attribute__((__may_alias__))
#else
#pragma GCC optimize("no-strict-aliasing", "exceptions", "no-plt")
#define ASHLAR_MAY_ALIAS
#endif

/*
 * By this section, the sampler tells Ashlar's frames from the program's. gcc's -flto
 * does not split functions that keep their order, and so has no split to warn of.
 * That holds while no two destructors share a priority, for gcc would merge them.
 */
#ifdef __clang__
#define ASHLAR_CODE __attribute__((__section__("ashlar_text")))
#else
#define ASHLAR_CODE __attribute__((__section__("ashlar_text"), __no_reorder__))
#endif

/* A compiler may add calls to malloc after link-time optimisation has dropped it. */
#define ASHLAR_KEPT __attribute__((__used__))

/* Callers assume that malloc touches nothing of theirs, so it stays a call. */
#define ASHLAR_APART __attribute__((__noinline__))

/* Aligned, each fast path spans two cache lines instead of three. */
#define ASHLAR_ALIGNED __attribute__((__aligned__(64)))

#define ASHLAR_HIDDEN __attribute__((__visibility__("hidden")))

/* Under -fPIC, the default model may call malloc. The API alone may be in a plugin. */
#if !defined(ASHLAR_NO_MALLOC) && defined(__PIC__) && !defined(__PIE__)
#define __thread __thread __attribute__((__tls_model__("initial-exec")))
#endif
