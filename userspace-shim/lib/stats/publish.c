// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ASHLAR_STATS: deciding when the statistics file is written.
 *
 * The core calls in whenever it takes or returns pages. The bytes held and
 * their peak are stored every time. The rest takes a walk over all classes,
 * caches and arenas, which is made
 *
 * - always, when the heap has grown by a step past the last table of its peak;
 * - otherwise, while such walks have had less than their share of the time.
 *   Large changes may exceed that by more than small ones.
 *
 * resident.c decides likewise when to ask the kernel for the whole process.
 *
 * Under "ashlar heap" the process is watched from outside. It then sends notes, gets
 * a file only once its heap is worth one, and leaves all warnings to the watcher.
 */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <core/base/limit.h>
#include <core/sample/sample.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>

#include "../format/watch-note.h"
#include "../../shim/home/hooks.h"
#include "../../shim/kernel/os/os.h"
#include "announce.h"
#include "process.h"
#include "resident.h"
#include "sampler.h"
#include "stats-file.h"

/* The peak's table is then within 3% of it, for 22 walks to each doubling. */
#define PEAK_STEP(held) max_t(size_t, (held) / 32, 64 << 10)

/* Giving back all of a large heap then takes some fifty walks. */
#define LARGE_CHANGE(held) max_t(size_t, (held) / 8, 64 << 10)

/*
 * One part in this many of the elapsed time: some fifty walks a second, which
 * is still cheap for a process that gets only a tenth of a core.
 */
#define TIME_SHARE 4000

/* Time credited in advance, in ns: 1 ms of walks, and a quarter for small. */
#define CREDIT (TIME_SHARE * 1000000LL)
#define CREDIT_KEPT_FOR_LARGE (CREDIT / 4 * 3)

/* A walk that took longer than this after the last one was preempted. */
#define PLAUSIBLE_COST(last) (2 * (last) + 20000)

/* glibc's is in a small archive, which a link may have passed before ours. */
#ifdef __GLIBC__
extern void *this_module __asm__("__dso_handle");
int at_quick_exit_of(void (*fn)(void),
		     void *module) __asm__("__cxa_at_quick_exit");
#define at_quick_exit(fn) at_quick_exit_of(fn, &this_module)
#endif

/* Its directory is no array, which would spread .bss over more pages. */
static struct stats_name name;
static bool is_watched;

/* A child of vfork(), _Fork() or clone() runs no handlers, and sees our file. */
static pid_t publishing_pid;

/* Written only by the thread that has set @busy. */
static struct publisher {
	int busy;
	struct stats_file *file; /* NULL until first needed, also after fork */
	size_t file_from; /* the size of the heaps at which it is needed */
	int error; /* why it could not be created */
	size_t held; /* at the last walk */
	size_t next_peak;
	long long cost; /* of the last walk that was paid for */
	long long paid_until; /* the walks so far are earned by this time */
} publisher;

static long long clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static struct stats_file *current_file(void)
{
	/* Pairs with the release in create_file(). */
	return __atomic_load_n(&publisher.file, __ATOMIC_ACQUIRE);
}

static int create_file(void)
{
	struct stats_file *file = NULL;
	int error, state;

	/* malloc is no cancellation point, but open is. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	error = stats_file_create(&name, &file);
	pthread_setcancelstate(state, NULL);
	/* Pairs with the acquire in current_file(). */
	__atomic_store_n(&publisher.file, file, __ATOMIC_RELEASE);
	if (error)
		return error;
	resident_read(file);
	sampler_use_file(file, &name);
	return 0;
}

static bool create_file_late(void)
{
	if (publisher.error)
		return false;
	publisher.error = -create_file();
	if (publisher.error)
		WRITE_ONCE(publisher.file_from, SIZE_MAX);
	if (is_watched)
		announce_process(&name, publisher.error, false);
	else if (publisher.error)
		/* strerror() may allocate. */
		os_warn("ASHLAR_STATS: cannot create a file in %s: errno %d",
			name.directory, publisher.error);
	return !publisher.error;
}

static void walk(void)
{
	struct stats_file *file = current_file();
	size_t peak = file ? stats_file_update(file) : 0;

	WRITE_ONCE(publisher.held, ashlar_bytes_held());
	WRITE_ONCE(publisher.next_peak, peak + PEAK_STEP(peak));
}

/*
 * Not by the thread's CPU clock: reading that invites the scheduler in, which
 * on a busy core costs far more than the walks do.
 */
static void walk_and_pay(void)
{
	long long start = clock_ns(CLOCK_MONOTONIC), cost;

	walk();
	cost = clock_ns(CLOCK_MONOTONIC) - start;
	publisher.cost = min(cost, PLAUSIBLE_COST(publisher.cost));
	WRITE_ONCE(publisher.paid_until,
		   max(publisher.paid_until, start - CREDIT) +
			   publisher.cost * TIME_SHARE);
}

/* If another thread is at it, its figures will do. */
static void update(void (*how)(void))
{
	int saved = errno;

	/* Pairs with the release below. */
	if (__atomic_exchange_n(&publisher.busy, 1, __ATOMIC_ACQUIRE))
		return;
	if (publisher.file || create_file_late())
		how();
	/* Pairs with the acquire above. */
	__atomic_store_n(&publisher.busy, 0, __ATOMIC_RELEASE);
	errno = saved;
}

static bool can_afford(size_t held)
{
	long long due = READ_ONCE(publisher.paid_until);
	size_t last = READ_ONCE(publisher.held);

	if (max(held, last) - min(held, last) < LARGE_CHANGE(last))
		due += CREDIT_KEPT_FOR_LARGE;
	return due <= clock_ns(CLOCK_MONOTONIC_COARSE);
}

static bool should_publish(void)
{
	return (current_file() ||
		resident_heaps() >= READ_ONCE(publisher.file_from)) &&
	       publishing_pid == getpid();
}

static void publish(void)
{
	struct stats_file *file = current_file();
	size_t held = ashlar_bytes_held();

	/* Most calls bring no news, and need not ask the kernel who we are. */
	if (file && held == READ_ONCE(file->totals.held) &&
	    ashlar_bytes_peak() == READ_ONCE(file->totals.peak) &&
	    held < READ_ONCE(publisher.next_peak) && !can_afford(held))
		return;
	if (!should_publish())
		return;
	if (file)
		stats_file_set_held(file, held, ashlar_bytes_peak());
	if (held >= READ_ONCE(publisher.next_peak))
		update(walk);
	else if (can_afford(held))
		update(walk_and_pay);
	file = current_file();
	if (file)
		resident_update(file);
}

void ashlar_stats_collected(size_t bytes)
{
	struct stats_file *file = current_file();

	resident_set_collected(bytes);
	if (file && should_publish())
		resident_update(file);
}

/*
 * Most children only exec, so a child gets its file when it first needs it. If a
 * signal handler forked, the call that it interrupted still writes to the old place.
 */
static void leave_file_to_parent(void)
{
	if (publisher.file)
		mmap(publisher.file, sizeof(*publisher.file),
		     PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	publisher = (struct publisher){
		.file_from = is_watched ? resident_heaps() + WATCH_LEAST_HEAP :
					  0,
	};
	publishing_pid = getpid();
	name.number = -1;
	resident_forget();
	announce_forget();
}

static void mark_exit(void)
{
	struct stats_file *file = current_file();

	if (publishing_pid != getpid())
		return;
	if (file) {
		resident_read(file);
		WRITE_ONCE(file->end, STATS_EXITED);
	}
	if (is_watched)
		announce_process(&name, publisher.error, true);
}

static void __attribute__((__destructor__)) stats_exit(void)
{
	if (!READ_ONCE(publish_hook))
		return;
	/* exit() may come from a signal handler, in the middle of a slow path. */
	if (!ashlar_home_reentered() && should_publish())
		update(walk);
	mark_exit();
}

/* A sandbox may hide the watcher, or a daemon outlive it. Then nothing is kept. */
static int enable(const char *directory)
{
	int error;

	name.number = -1;
	name.directory = os_map(NULL, PATH_MAX);
	if (!name.directory)
		return -ENOMEM;
	is_watched = !strcmp(secure_getenv("ASHLAR_WATCHED") ?: "", directory);
	if (is_watched) {
		strncpy(name.directory, directory, PATH_MAX - 1);
		publisher.file_from = WATCH_LEAST_HEAP;
		if (!announce_process(&name, 0, false))
			return 0;
	} else {
		error = stats_directory_prepare(directory, name.directory) ?:
				create_file();
		if (error)
			return error;
	}
	error = pthread_atfork(NULL, NULL, leave_file_to_parent);
	if (error)
		return -error;
	at_quick_exit(mark_exit);
	publishing_pid = getpid();
	WRITE_ONCE(publish_hook, publish);
	publish();
	return 0;
}

static int stats_set(const char *value, const struct kernel_param *param)
{
	int saved = errno;
	int error = enable(value);

	if (error)
		os_warn("ignoring ASHLAR_STATS=%.200s: %s", value,
			strerror(-error));
	errno = saved;
	return 0;
}

static int start_sampling(size_t interval)
{
	int error = sampler_start(interval);

	if (!error && current_file())
		sampler_use_file(current_file(), &name);
	return error;
}

static int stacks_set(const char *value, const struct kernel_param *param)
{
	int saved = errno;
	size_t interval;
	int error = ashlar_parse_size(value, &interval);
	const char *why = NULL;

	if (error || !interval)
		return error;
	if (interval < MIN_SAMPLE_INTERVAL || interval > MAX_SAMPLE_INTERVAL)
		why = "it must be from 4K to 1G, such as 512K";
	else if (!READ_ONCE(publish_hook))
		why = "it needs ASHLAR_STATS";
	else if (start_sampling(interval))
		why = "out of memory";
	if (why && !is_watched)
		os_warn("ignoring ASHLAR_STACKS=%.200s: %s", value, why);
	errno = saved;
	return 0;
}

/* Not module_param_cb(), since their order matters. */
static __attribute__((__constructor__(101))) void load_settings(void)
{
	static const struct kernel_param_ops stats_ops = { .set = stats_set };
	static const struct kernel_param_ops stacks_ops = { .set = stacks_set };

	param_load("stats", &stats_ops, NULL);
	param_load("stacks", &stacks_ops, NULL);
}
