/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Every system call that the allocator makes. Tests link another os.c to stand
 * in for other systems. Nothing here allocates or changes errno.
 */
#ifndef ASHLAR_KERNEL_OS_OS_H
#define ASHLAR_KERNEL_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>
#include <time.h>

#include "vdso.h"

size_t os_page_size(void);

/* Maps zeroed memory, at @hint if the system likes. Returns NULL on failure. */
void *os_map(void *hint, size_t size);
/* Maps memory that is shared with children, and not counted until it is touched. */
void *os_map_shared(size_t size);
void os_unmap(void *start, size_t size);

/*
 * Resizes a mapping in place, or moves it onto @target. Returns 0 or a negative
 * errno.
 */
int os_remap(void *start, size_t old_size, size_t new_size, void *target);

/*
 * Discards pages, and returns 0 or a negative errno. Some emulators only
 * pretend to.
 */
int os_discard(void *start, size_t size);
/*
 * Lets the system discard pages until they are next written. Returns 0 or a
 * negative errno.
 */
int os_discard_lazily(void *start, size_t size);
/* Discards pages of os_map_shared(), in every process that has the mapping. */
void os_discard_shared(void *start, size_t size);

/* These two are hints, which the system may refuse. */
bool os_advise_huge(void *start, size_t size, bool huge);
void os_populate(void *start, size_t size);

/* Faults in a page that is zero, in a way that cannot make it a huge one. */
void os_touch_small(void *page);

/*
 * Gathers @parts of this process's memory into @buffer, up to the first that is
 * not readable. Returns the bytes that it got.
 */
size_t os_read_own(void *buffer, size_t size, const struct iovec *parts,
		   size_t nr_parts);

/*
 * Returns the bytes of one page for each fault of the process. Sets *@peak to
 * its most resident bytes, which may be its parent's from before exec().
 */
size_t os_faulted(size_t *peak);

/* Returns the lower of "ulimit -v" and "ulimit -d", or SIZE_MAX. */
size_t os_address_limit(void);

/* These return nanoseconds: of a cheap and coarse clock, and of CPU time. */
uint64_t os_time(void);
uint64_t os_thread_time(void);
uint64_t os_process_time(void);

/* Sleeps if *@word is still @value, until it is woken. @timeout may be NULL. */
void os_wait(int *word, int value, const struct timespec *timeout);
void os_wake(int *word, int sleepers);

/* Tells whether @word is mapped, and holds @value. */
bool os_word_is(int *word, int value);

/*
 * Runs a memory barrier in every thread. The first call may sleep for
 * milliseconds.
 */
bool os_fence_threads(void);

/* Blocks @signals in this thread, except libc's own. Returns the old mask. */
uint64_t os_block_signals(uint64_t signals);
void os_set_signal_mask(uint64_t mask);

uint64_t os_random(void);

/*
 * Unmaps a range. That fails if it would split a mapping, and the process has
 * too many.
 */
bool os_try_unmap(void *start, size_t size);

/* Maps address space that can never be touched, and so costs no memory. */
void *os_reserve(void *hint, size_t size);
/* Maps a private copy of a file, and returns its address or a negative errno. */
long os_map_file(void *hint, size_t size, int fd);

/*
 * Writes "ashlar: ...\n" to stderr, with no control characters in it. Nothing is
 * written if descriptor 2 has become another file since os_remember_stderr(),
 * which start-up calls if a setting may lead to a warning later.
 */
__attribute__((format(printf, 1, 2))) void os_warn(const char *format, ...);
void os_remember_stderr(void);

/* Warns with a whole line that needs no formatting, which takes little stack. */
#define os_warn_plainly(line) os_warn_bytes(line, sizeof(line) - 1)
void os_warn_bytes(const char *line, size_t length);

/* Writes such a line to whatever descriptor 2 is, as glibc does, and aborts. */
__attribute__((noreturn, format(printf, 1, 2))) void
os_abort(const char *format, ...);

#endif /* ASHLAR_KERNEL_OS_OS_H */
