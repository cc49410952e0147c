// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The list of binaries and the table of stacks share a mapping, which moves as it
 * grows. It is private memory until there is both a sample and a file, so a small
 * process takes no disk for them, and a child has a copy before it has a file.
 */
#include <ashlar/stats.h>
#include <core/base/limit.h>
#include <core/sample/sample.h>
#include <core/sample/stacks.h>
#include <pthread.h>

#include "../format/file-map.h"
#include "../../shim/kernel/os/os.h"
#include "../../shim/kernel/sched/fork.h"
#include "binaries.h"
#include "sampler.h"
#include "unwind.h"

/* The table grows to this size, or to this part of a limit on address space. */
#define MAX_TABLE_SIZE SZ_32M
#define SHARE_OF_LIMIT 32

#define FIRST_TABLE_SIZE SZ_4K
#define GROWTH(size) ALIGN(max_t(size_t, (size) / 4, SZ_32K), SZ_4K)

static struct sampler {
	size_t span; /* of the mapping, which starts at binaries_list */
	size_t most; /* for the table */
	/* A child of vfork(), _Fork() or clone() runs no handlers, and sees our table. */
	pid_t owner;
	struct stats_file *file;
	const struct stats_name *name;
	bool in_file, has_samples;
	size_t unsampled; /* bytes in use when sampling began */
} sampler;

/* From the start of a fork to its end. */
static __thread bool forking, fork_is_quiet;
static __thread void *copy_for_child;

static struct stack_table *sampler_table(void)
{
	return (void *)binaries_list + STATS_BINARIES_SIZE;
}

static void copy_to(void *copy)
{
	memcpy(copy, binaries_list, binaries_list->end);
	memcpy(copy + STATS_BINARIES_SIZE, sampler_table(),
	       sampler_table()->end);
}

/* @copy is used up either way. */
static int replace_by(void *copy)
{
	int error = os_remap(copy, sampler.span, sampler.span, binaries_list);

	if (error)
		os_unmap(copy, sampler.span);
	return error;
}

static int move_to_file(int fd)
{
	void *copy = mmap(NULL, sampler.span, PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, STATS_BINARIES_AT);
	int error;

	if (copy == MAP_FAILED)
		return -errno;
	/* Or each fault would read, and dirty, far more than its page. */
	madvise(copy, sampler.span, MADV_RANDOM);
	spin_lock(&binaries_lock);
	copy_to(copy);
	error = replace_by(copy);
	spin_unlock(&binaries_lock);
	if (error)
		return error;
	WRITE_ONCE(sampler.in_file, true);
	/* Pairs with the acquire in ashlar stat's profile_add(). */
	smp_store_release(&sampler.file->has_stacks, 1);
	return 0;
}

static int extend_file(size_t span)
{
	int fd = stats_file_reopen(sampler.file, sampler.name);
	int error;

	if (fd < 0)
		return fd;
	error = file_reserve(fd, STATS_BINARIES_AT, span);
	if (!error && !sampler.in_file)
		error = move_to_file(fd);
	close(fd);
	return error;
}

static void extend_mapping(size_t span)
{
	void *moved;

	spin_lock(&binaries_lock);
	moved = mremap(binaries_list, sampler.span, span, MREMAP_MAYMOVE);
	if (moved != MAP_FAILED) {
		binaries_list = moved;
		sampler.span = span;
		ashlar_stacks_moved(sampler_table());
	}
	spin_unlock(&binaries_lock);
}

/* Moves the table to the file if there is one by now, and grows it if it is full. */
static size_t grow(size_t size)
{
	size_t larger = min(size + GROWTH(size), sampler.most);
	bool is_full = sampler_table()->end + sizeof(struct stack_site) > size;
	size_t span = is_full ? STATS_BINARIES_SIZE + larger : sampler.span;
	int saved = errno, error = 0, state;
	u64 signals;

	if (sampler.in_file && span <= sampler.span)
		return size;
	/* A handler's child would go on to map its parent's file. */
	signals = os_block_signals(~0ULL);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	/* Pairs with the release in sampler_use_file(). */
	if (smp_load_acquire(&sampler.file))
		error = extend_file(span);
	if (error)
		WRITE_ONCE(sampler.file->stacks_error, -error);
	if (span > sampler.span && !(error && sampler.in_file))
		extend_mapping(span);
	pthread_setcancelstate(state, NULL);
	os_set_signal_mask(signals);
	errno = saved;
	return sampler.span - STATS_BINARIES_SIZE;
}

static bool table_is_foreign(void)
{
	return sampler.owner != getpid();
}

static int trace(u64 *frames, unsigned int max)
{
	/* A signal handler may allocate while its thread's stack is being walked. */
	static __thread bool tracing;
	int saved = errno;
	unsigned int depth;

	if (READ_ONCE(tracing) || forking || table_is_foreign())
		return -1;
	WRITE_ONCE(tracing, true);
	depth = unwind(frames, max);
	WRITE_ONCE(sampler.has_samples, true);
	if (READ_ONCE(sampler.file) && !READ_ONCE(sampler.in_file))
		ashlar_stacks_grow();
	WRITE_ONCE(tracing, false);
	errno = saved;
	return depth;
}

static void begin_fork(void)
{
	forking = true;
	fork_is_quiet = false;
}

/* The kernel copies a table that is in private memory. */
static void copy_while_quiet(void)
{
	fork_is_quiet = true;
	copy_for_child = sampler.in_file ? os_map(NULL, sampler.span) : NULL;
	if (copy_for_child)
		copy_to(copy_for_child);
}

static void end_fork(void)
{
	if (copy_for_child)
		os_unmap(copy_for_child, sampler.span);
	copy_for_child = NULL;
	forking = false;
}

/* Without a copy it takes no more samples, and frees find an empty table. */
static void end_fork_in_child(void)
{
	bool has_copy = sampler.in_file ?
				copy_for_child && !replace_by(copy_for_child) :
				fork_is_quiet && sampler.owner;

	sampler.file = NULL;
	sampler.in_file = false;
	sampler.owner = has_copy ? getpid() : 0;
	if (has_copy)
		ashlar_sampling_restart(sampler.span - STATS_BINARIES_SIZE);
	else
		mmap(binaries_list, sampler.span, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	copy_for_child = NULL;
	forking = false;
}

int sampler_start(size_t interval)
{
	static const struct stack_ops ops = { trace, grow, table_is_foreign };
	static const struct fork_ops fork = { begin_fork, copy_while_quiet,
					      end_fork, end_fork_in_child };
	struct ashlar_stats before = {};
	int error;

	sampler.most = min_t(size_t, MAX_TABLE_SIZE,
			     ALIGN(os_address_limit() / SHARE_OF_LIMIT, SZ_4K));
	sampler.span = STATS_BINARIES_SIZE + FIRST_TABLE_SIZE;
	binaries_list = os_map(NULL, sampler.span);
	if (!binaries_list || unwind_init())
		return -ENOMEM;
	binaries_list->end = sizeof(*binaries_list);
	if (ashlar_bytes_held() >= interval)
		ashlar_read_stats(&before);
	sampler.unsampled = before.used;
	sampler.owner = getpid();
	error = ashlar_sampling_start(sampler_table(), FIRST_TABLE_SIZE,
				      interval, &ops);
	if (!error)
		WRITE_ONCE(fork_ops, &fork);
	return error;
}

void sampler_use_file(struct stats_file *file, const struct stats_name *name)
{
	if (!READ_ONCE(fork_ops))
		return;
	file->interval = ashlar_sampling.interval;
	file->unsampled = sampler.unsampled;
	if (!sampler.owner) {
		file->stacks_error = ENOMEM;
		return;
	}
	sampler.name = name;
	/* Pairs with the acquire in grow(). */
	smp_store_release(&sampler.file, file);
	if (READ_ONCE(sampler.has_samples))
		ashlar_stacks_grow();
}
