/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Memory that outlives the process. User space only. */
#ifndef ASHLAR_COUNTERS_H
#define ASHLAR_COUNTERS_H

#include <ashlar/types.h>

ASHLAR_BEGIN_DECLS

/* The longest name of a counter, in bytes. */
#define ASHLAR_COUNTER_NAME_MAX 255

/* The most counters in one file. */
#define ASHLAR_COUNTERS_MAX (1U << 24)

struct ashlar_counters;

/**
 * ashlar_decommit() - give back the whole pages inside a range
 * @start: any address
 * @len: any length
 *
 * The pages stop being resident and stay mapped. Private anonymous ones then
 * read as zero, and file-backed ones as their file. Bytes outside the whole
 * pages keep their values.
 *
 * Context: Any, signal handlers included.
 * Return: The bytes given back, which is 0 if the range holds no whole page,
 * or a negative errno.
 */
ASHLAR_API long ashlar_decommit(void *start, size_t len);

/**
 * ashlar_counters_open() - open or create a file of named counters
 * @path: the file. An empty one counts as new.
 * @capacity: how many counters a new file has room for, from 1 to
 *            %ASHLAR_COUNTERS_MAX. An existing file keeps its own, and 0 opens
 *            only such a file.
 *
 * Any number of processes may have the file open, and forked children may go
 * on using the handle. All its disk space is allocated here. A file that is
 * refused is not changed.
 *
 * Context: Any thread; not a signal handler.
 * Return: The handle, or NULL with errno set: ``EMEDIUMTYPE`` if the file is
 * of another kind, ``ENODATA`` if it is cut short, ``EPROTONOSUPPORT`` if its
 * format is newer than this library, ``EBADMSG`` if it is damaged, ``EINVAL``
 * for a bad @capacity, or that of a system call, such as ``ENOSPC``.
 */
ASHLAR_API struct ashlar_counters *ashlar_counters_open(const char *path,
							unsigned int capacity);

/**
 * ashlar_counter() - find a counter, or add it with the value 0
 * @counters: from ashlar_counters_open()
 * @name: 1 to %ASHLAR_COUNTER_NAME_MAX bytes
 *
 * Count with ``++*counter``, or with ashlar_counter_add() where threads or
 * processes may count at the same moment.
 *
 * Context: Any thread; not a signal handler.
 * Return: The counter, valid until ashlar_counters_close(), or NULL with
 * errno set: ``ENOSPC`` if the file is full, ``EINVAL`` for an empty name,
 * ``ENAMETOOLONG`` for a long one, and ``ESTALE`` if the program has closed the
 * handle's descriptor and the file is no longer where it was opened.
 */
ASHLAR_API uint64_t *ashlar_counter(struct ashlar_counters *counters,
				    const char *name);

/**
 * ashlar_counter_add() - add to a counter atomically
 * @counter: from ashlar_counter()
 * @amount: what to add. The sum wraps at 2^64.
 *
 * It orders no other access to memory.
 *
 * Context: Any, signal handlers included.
 */
static inline void ashlar_counter_add(uint64_t *counter, uint64_t amount)
{
	__atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

/**
 * ashlar_counters_close() - unmap a counter file
 * @counters: the handle, or NULL
 *
 * The counts are in the file whether or not this is called. It does not wait
 * for the disk.
 *
 * Context: Any thread, once no other uses the handle or its counters.
 * Return: 0 or a negative errno. The handle is gone either way.
 */
ASHLAR_API int ashlar_counters_close(struct ashlar_counters *counters);

/**
 * ashlar_counters_strerror() - say why a counter file could not be opened
 * @error: errno after ashlar_counters_open()
 *
 * Context: As for strerror().
 * Return: Words such as "file is cut short", or else those of strerror().
 */
ASHLAR_API const char *ashlar_counters_strerror(int error);

/**
 * ashlar_counters_move() - move existing counters onto a file
 * @start: the counters, in writable memory
 * @len: their size in bytes
 * @fd: a file open for reading and writing. It may be closed afterwards.
 * @offset: where in the file they go. The file grows if need be, and its
 *          other bytes are not changed.
 * @bias: receives the distance from the old counters to the new. If NULL,
 *        only a move in place is accepted.
 *
 * If @start, @len and @offset are multiples of the page size, the file takes
 * the place of the memory and the bias is 0. Otherwise the counters are copied
 * to a new mapping, the whole pages of the old range are decommitted, and the
 * counter that was at ``p`` is at ``(char *)p + *bias``. The mapping lasts as
 * long as the process, and forked children share it.
 *
 * Context: Any, but counts that other threads make during the call may be lost.
 * Return: 0, or a negative errno with the counters where they were: ``-EINVAL``
 * if @offset would misalign 8-byte counters or if a bias is needed and @bias is
 * NULL, or that of a system call.
 */
ASHLAR_API int ashlar_counters_move(void *start, size_t len, int fd,
				    int64_t offset, intptr_t *bias);

ASHLAR_END_DECLS

#endif /* ASHLAR_COUNTERS_H */
