// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A killed process cannot write its last figure, so the kernel is asked as the
 * process goes: whenever what it has been given moves by a step, and otherwise
 * at intervals. Only steps to a new peak are free of a budget.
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

#define STEP SZ_1M

/* In ns. A reading takes some 20 us, so one in each of these costs 0.2%. */
#define PERIOD 10000000ULL

/* Readings that can be saved up, for a heap that is freed and built again. */
#define BURST 1024

struct reading {
	size_t peak, rss, anonymous;
};

/* The program's own mappings: all that it has made, and the collector's now. */
static size_t mapped, collected;

static struct history {
	size_t given, rss; /* at the last reading */
	uint64_t most_in_heaps, most_rss;
	uint64_t time;
	uint64_t paid_until;
	size_t inherited_peak;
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

enum resident_risk resident_read(struct stats_file *file)
{
	size_t given = bytes_given(), before = READ_ONCE(last.rss);
	bool leapt = given > READ_ONCE(last.given) + RESIDENT_LAG;
	struct reading now = {};
	char buffer[512];

	WRITE_ONCE(last.given, given);
	WRITE_ONCE(last.time, os_time());
	stats_raise(&last.most_in_heaps, bytes_in_heaps());
	if (!before) {
		os_faulted(&now.peak);
		WRITE_ONCE(last.inherited_peak, now.peak);
	}
	/* Not /proc/self, which has no memory once the first thread has exited. */
	if (!lines_search("/proc/thread-self/status", buffer, sizeof(buffer),
			  parse_status, &now)) {
		os_faulted(&now.peak);
		now.rss = now.peak;
		now.anonymous = now.peak;
	}
	record(file, &now);
	WRITE_ONCE(last.rss, now.rss);
	if (given > now.anonymous + RESIDENT_LAG)
		return leapt ? RISK_NEW : RISK_STANDING;
	/* It has done so, through mappings that we were not told of. */
	return before && now.rss > before + RESIDENT_LAG ? RISK_NEW : RISK_NONE;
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
	    (max(given, before) - min(given, before) >= STEP &&
	     can_afford(now)))
		return resident_read(file);
	return RISK_NONE;
}

void resident_count_mapping(size_t size, size_t now_collected)
{
	if (size >= STEP)
		__atomic_add_fetch(&mapped, size, __ATOMIC_RELAXED);
	WRITE_ONCE(collected, now_collected);
}

void resident_forget(void)
{
	last = (struct history){};
}
