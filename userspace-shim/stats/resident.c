// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A killed process cannot write its last figure, so the kernel is asked as the
 * process goes: whenever what it has been given moves by a step, and otherwise
 * at intervals. Only steps to a new peak are free of a budget.
 *
 * A glance, with getrusage(), gives the peak and the faults. A reading of /proc
 * gives the rest, but takes 100 us with a compiler's cold caches. So it is made
 * only where a glance leaves doubt.
 */
#include <stdlib.h>
#include <string.h>

#include <core/base/limit.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "../kernel/os/os.h"
#include "lines.h"
#include "resident.h"
#include "stats-file.h"

#define STEP (RESIDENT_LAG / 2)

/* Smaller mappings of the program's own are not counted. */
#define LEAST_MAPPING SZ_1M

/* In ns: between glances, and at most between readings. */
#define PERIOD 10000000ULL
#define READING_PERIOD (20 * PERIOD)

/* So far past a reading, the set may be taken to have the same pages of files. */
#define REACH(rss) max_t(size_t, (rss) / 4, RESIDENT_LAG)

/* Looks that can be saved up, for a heap that is freed and built again. */
#define BURST 1024

struct reading {
	size_t peak, rss, anonymous;
	size_t glanced_peak, faulted;
};

/* The program's own mappings: all that it has made, and the collector's now. */
static size_t mapped, collected;

static struct history {
	size_t given, rss, peak,
		faulted; /* at the last look that was recorded */
	uint64_t most_in_heaps, most_rss;
	uint64_t time;
	uint64_t paid_until;
	size_t inherited_peak;
	bool standing;
	/* Of the last reading. */
	size_t read_rss, read_files;
	uint64_t read_time;
} last;

static bool take_field(char *line, const char *name, size_t *bytes)
{
	if (strncmp(line, name, strlen(name)))
		return false;
	*bytes = strtoul(line + strlen(name), NULL, 10) * 1024;
	return true;
}

static bool parse_status(char *line, void *context)
{
	struct reading *now = context;

	take_field(line, "VmHWM:", &now->peak);
	take_field(line, "VmRSS:", &now->rss);
	return take_field(line, "RssAnon:", &now->anonymous);
}

static size_t bytes_in_heaps(void)
{
	return ashlar_bytes_held() + READ_ONCE(collected);
}

static size_t bytes_given(void)
{
	return bytes_in_heaps() + READ_ONCE(mapped);
}

/* Neither heap has touched all that it has, so the kernel's figure caps them. */
static void record(struct stats_file *file, const struct reading *now)
{
	struct stats_memory *memory = &file->memory;
	size_t gcc = min(READ_ONCE(collected), now->anonymous);
	size_t ashlar = max_t(size_t, ashlar_bytes_held(),
			      READ_ONCE(file->totals.resident));

	stats_raise(&memory->peak_rss, max(now->peak, now->rss));
	WRITE_ONCE(memory->rss, now->rss);
	WRITE_ONCE(memory->collected, gcc);
	if (!stats_raise(&last.most_rss, now->rss))
		return;
	WRITE_ONCE(memory->collected_at_peak, gcc);
	WRITE_ONCE(memory->ashlar_at_peak, min(ashlar, now->anonymous - gcc));
}

/* getrusage() starts from the peak before exec, which may be the parent's. */
void resident_read_peak(struct stats_file *file)
{
	size_t peak;

	os_faulted(&peak);
	if (peak > READ_ONCE(last.inherited_peak))
		stats_raise(&file->memory.peak_rss, peak);
}

static enum resident_risk conclude(struct stats_file *file,
				   const struct reading *now, size_t given)
{
	bool standing = given > now->anonymous + RESIDENT_LAG;
	bool leapt = given > READ_ONCE(last.given) + RESIDENT_LAG;
	size_t before = READ_ONCE(last.rss);

	record(file, now);
	stats_raise(&last.most_in_heaps, bytes_in_heaps());
	WRITE_ONCE(last.given, given);
	WRITE_ONCE(last.rss, now->rss);
	WRITE_ONCE(last.peak, now->glanced_peak);
	WRITE_ONCE(last.faulted, now->faulted);
	WRITE_ONCE(last.standing, standing);
	if (standing)
		return leapt ? RISK_NEW : RISK_STANDING;
	/* It has done so, through mappings that we were not told of. */
	return before && now->rss > before + RESIDENT_LAG ? RISK_NEW :
							    RISK_NONE;
}

static struct reading glance(void)
{
	struct reading now;

	WRITE_ONCE(last.time, os_time());
	now.faulted = os_faulted(&now.glanced_peak);
	now.peak = now.glanced_peak;
	now.rss = now.peak;
	now.anonymous = now.rss - min(now.rss, READ_ONCE(last.read_files));
	return now;
}

/* Where there is no /proc, the glance has to do. */
static enum resident_risk read_proc(struct stats_file *file,
				    struct reading *now, size_t given)
{
	char buffer[512];

	if (!READ_ONCE(last.rss))
		WRITE_ONCE(last.inherited_peak, now->glanced_peak);
	/* Not /proc/self, which has no memory once the first thread has exited. */
	lines_search("/proc/thread-self/status", buffer, sizeof(buffer),
		     parse_status, now);
	WRITE_ONCE(last.read_rss, now->rss);
	WRITE_ONCE(last.read_files, now->rss - min(now->rss, now->anonymous));
	WRITE_ONCE(last.read_time, os_time());
	return conclude(file, now, given);
}

enum resident_risk resident_read(struct stats_file *file)
{
	size_t given = bytes_given();
	struct reading now = glance();

	return read_proc(file, &now, given);
}

static size_t distance(size_t a, size_t b)
{
	return max(a, b) - min(a, b);
}

enum resident_risk resident_look(struct stats_file *file)
{
	size_t given = bytes_given(), before = READ_ONCE(last.given);
	size_t read_rss = READ_ONCE(last.read_rss);
	struct reading now = glance();

	if (now.peak <= READ_ONCE(last.inherited_peak) ||
	    os_time() >= READ_ONCE(last.read_time) + READING_PERIOD)
		return read_proc(file, &now, given);
	/* A set whose peak is rising is at that peak. */
	if (now.peak > READ_ONCE(last.peak))
		return given + STEP > before &&
				       now.peak < read_rss + REACH(read_rss) ?
			       conclude(file, &now, given) :
			       read_proc(file, &now, given);
	if (distance(given, before) < STEP &&
	    now.faulted < READ_ONCE(last.faulted) + STEP)
		return READ_ONCE(last.standing) ? RISK_STANDING : RISK_NONE;
	return read_proc(file, &now, given);
}

static bool can_afford(uint64_t now)
{
	uint64_t paid_until = READ_ONCE(last.paid_until);

	if (paid_until > now + BURST * PERIOD)
		return false;
	WRITE_ONCE(last.paid_until, max(paid_until, now) + PERIOD);
	return true;
}

enum resident_risk resident_update(struct stats_file *file)
{
	size_t given = bytes_given(), before = READ_ONCE(last.given);
	uint64_t now = os_time();

	if (bytes_in_heaps() >= READ_ONCE(last.most_in_heaps) + STEP ||
	    now >= READ_ONCE(last.time) + PERIOD ||
	    (distance(given, before) >= STEP && can_afford(now)))
		return resident_look(file);
	return RISK_NONE;
}

void resident_count_mapping(size_t size, size_t now_collected)
{
	if (size >= LEAST_MAPPING)
		__atomic_add_fetch(&mapped, size, __ATOMIC_RELAXED);
	WRITE_ONCE(collected, now_collected);
}

void resident_forget(void)
{
	last = (struct history){};
}
