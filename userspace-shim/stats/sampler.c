// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The list of binaries and the table of stacks stay at one address. They are in
 * private memory until there is both a sample and a file, so a small process takes
 * no disk for them, and a child has a copy before it has a file.
 */
#include <core/sample/sample.h>
#include <core/sample/stacks.h>
#include <pthread.h>

#include "../format/file-map.h"
#include "../home/stacks.h"
#include "../kernel/os/os.h"
#include "../kernel/sched/fork.h"
#include "binaries.h"
#include "sampler.h"
#include "unwind.h"

/* The table's address space, of which it takes no more than this part of a limit. */
#define MAX_TABLE_SIZE SZ_32M
#define SHARE_OF_LIMIT 32

#define FIRST_TABLE_SIZE SZ_4K
#define GROWTH(size) ALIGN(max_t(size_t, (size) / 4, SZ_32K), SZ_4K)

static struct sampler {
	struct stats_binaries *binaries;
	struct stack_table *table; /* follows them */
	size_t span; /* of both */
	/* vfork() and _Fork() run no handlers, so their children see our table. */
	pid_t owner;
	struct stats_file *file;
	const struct stats_name *name;
	bool in_file;
} sampler;

/* From the start of a fork to its end. */
static __thread bool forking;
static __thread void *copy_for_child;

static void copy_to(void *copy)
{
	memcpy(copy, sampler.binaries, sampler.binaries->end);
	memcpy(copy + STATS_BINARIES_SIZE, sampler.table, sampler.table->end);
}

/* @copy is used up either way. */
static int replace_by(void *copy)
{
	int error =
		os_remap(copy, sampler.span, sampler.span, sampler.binaries);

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

static int extend_file(size_t table_size)
{
	int fd = stats_file_reopen(sampler.file, sampler.name);
	int error;

	if (fd < 0)
		return fd;
	error = file_reserve(fd, STATS_BINARIES_AT,
			     STATS_BINARIES_SIZE + table_size);
	if (!error && !sampler.in_file)
		error = move_to_file(fd);
	close(fd);
	return error;
}

static size_t grow(size_t size)
{
	size_t larger =
		min(size + GROWTH(size), sampler.span - STATS_BINARIES_SIZE);
	int saved = errno, error, state;
	u64 signals;

	/* Pairs with the release in sampler_use_file(). */
	if (!smp_load_acquire(&sampler.file) ||
	    (sampler.in_file && larger == size))
		return larger;
	/* A handler's child would go on to map its parent's file. */
	signals = os_block_signals(~0ULL);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	/* Or each try would ask for more than the last. */
	if (!sampler.in_file)
		larger = min_t(size_t, larger, sampler.table->end + GROWTH(0));
	error = extend_file(larger);
	if (error)
		WRITE_ONCE(sampler.file->stacks_error, -error);
	pthread_setcancelstate(state, NULL);
	os_set_signal_mask(signals);
	errno = saved;
	return error && sampler.in_file ? size : larger;
}

static int trace(u64 *frames, unsigned int max)
{
	int saved = errno;
	unsigned int depth;
	bool unwound;

	if (forking || sampler.owner != getpid())
		return -1;
	depth = unwind(frames, max);
	unwound = depth;
	if (!unwound && ashlar_malloc_caller)
		frames[depth++] = (uintptr_t)ashlar_malloc_caller - 1;
	binaries_locate(sampler.binaries, frames, depth);
	if (!unwound)
		frames[depth++] = FRAME_NOT_UNWOUND;
	if (!READ_ONCE(sampler.in_file))
		ashlar_stacks_grow();
	errno = saved;
	return depth;
}

static void begin_fork(void)
{
	forking = true;
	unwind_pause();
}

static void copy_while_quiet(void)
{
	copy_for_child = sampler.owner ? os_map(NULL, sampler.span) : NULL;
	if (copy_for_child)
		copy_to(copy_for_child);
}

static void end_fork(void)
{
	if (copy_for_child)
		os_unmap(copy_for_child, sampler.span);
	copy_for_child = NULL;
	forking = false;
	unwind_resume();
}

/* Without a copy it takes no more samples, and frees find an empty table. */
static void end_fork_in_child(void)
{
	sampler.file = NULL;
	sampler.in_file = false;
	if (copy_for_child && !replace_by(copy_for_child)) {
		sampler.owner = getpid();
		ashlar_sampling_restart(sampler.table->end);
	} else {
		sampler.owner = 0;
		mmap(sampler.binaries, sampler.span, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED,
		     -1, 0);
	}
	copy_for_child = NULL;
	forking = false;
	unwind_resume_in_child();
}

int sampler_start(size_t interval)
{
	static const struct stacks_ops ops = { trace, grow };
	static const struct fork_ops fork = { begin_fork, copy_while_quiet,
					      end_fork, end_fork_in_child };
	size_t most = min_t(size_t, MAX_TABLE_SIZE,
			    os_address_limit() / SHARE_OF_LIMIT);
	int error;

	sampler.span = ALIGN(STATS_BINARIES_SIZE + most, SZ_64K);
	sampler.binaries = os_map(NULL, sampler.span);
	if (!sampler.binaries)
		return -ENOMEM;
	os_advise_huge(sampler.binaries, sampler.span, false);
	sampler.binaries->end = sizeof(*sampler.binaries);
	sampler.table = (void *)sampler.binaries + STATS_BINARIES_SIZE;
	unwind_init();
	sampler.owner = getpid();
	stacks_ops = &ops;
	error = ashlar_sampling_start(sampler.table, FIRST_TABLE_SIZE,
				      interval);
	if (error)
		os_unmap(sampler.binaries, sampler.span);
	else
		WRITE_ONCE(fork_ops, &fork);
	return error;
}

void sampler_use_file(struct stats_file *file, const struct stats_name *name)
{
	if (!READ_ONCE(fork_ops))
		return;
	file->interval = ashlar_sampling.interval;
	if (!sampler.owner) {
		file->stacks_error = ENOMEM;
		return;
	}
	sampler.name = name;
	/* Pairs with the acquire in grow(). */
	smp_store_release(&sampler.file, file);
	if (READ_ONCE(sampler.table->samples))
		ashlar_stacks_grow();
}
