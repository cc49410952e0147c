// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The resident set of the whole process, as far as the process itself can tell.
 *
 * A killed process cannot write its last figure, so /proc is read as it goes:
 * whenever its heaps have moved by a step, and otherwise at intervals. What it
 * touches after its last call is seen only from outside, by "ashlar heap".
 */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <core/base/limit.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "../../shim/kernel/os/os.h"
#include "lines.h"
#include "resident.h"
#include "stats-file.h"

#define STEP SZ_2M

/* In ns. A reading takes 100 us with a compiler's cold caches, or 0.1% of this. */
#define PERIOD 100000000ULL

/* Readings that can be saved up, for a heap that is freed and built again. */
#define BURST 256

/* The size of gcc's collected heap. */
static size_t collected_bytes;

static struct resident_history {
	size_t in_heaps; /* at the last reading */
	uint64_t most_in_heaps, most_rss;
	uint64_t time, paid_until;
} readings;

static bool take_field(char *line, const char *name, size_t *bytes)
{
	if (strncmp(line, name, strlen(name)))
		return false;
	*bytes = strtoul(line + strlen(name), NULL, 10) * 1024;
	return true;
}

static bool parse_status(char *line, void *context)
{
	struct resident_set *now = context;

	take_field(line, "VmHWM:", &now->peak);
	take_field(line, "VmRSS:", &now->rss);
	return take_field(line, "RssAnon:", &now->anonymous);
}

/* getrusage() comes second, since it may give the parent's peak from before exec. */
struct resident_set resident_ask_kernel(void)
{
	struct resident_set now = {};
	struct rusage usage;
	char buffer[512];

	/* Not /proc/self, which has no memory once the first thread has exited. */
	if (!lines_search("/proc/thread-self/status", buffer, sizeof(buffer),
			  parse_status, &now) &&
	    !getrusage(RUSAGE_SELF, &usage)) {
		now.peak = usage.ru_maxrss * 1024;
		now.rss = now.peak;
		now.anonymous = now.peak;
	}
	return now;
}

size_t resident_heaps(void)
{
	return ashlar_bytes_held() + READ_ONCE(collected_bytes);
}

/* Neither heap has touched all that it has, so the kernel's figure caps them. */
void resident_read(struct stats_file *file)
{
	struct stats_memory *memory = &file->memory;
	struct resident_set now = resident_ask_kernel();
	size_t gcc = min(READ_ONCE(collected_bytes), now.anonymous);
	size_t ashlar = max_t(size_t, ashlar_bytes_held(),
			      READ_ONCE(file->totals.resident));

	WRITE_ONCE(readings.time, os_time());
	WRITE_ONCE(readings.in_heaps, resident_heaps());
	stats_raise(&readings.most_in_heaps, resident_heaps());
	stats_raise(&memory->peak_rss, max(now.peak, now.rss));
	WRITE_ONCE(memory->rss, now.rss);
	WRITE_ONCE(memory->collected, gcc);
	/* A block was filled and freed again since the last reading. */
	if (now.peak >
	    max_t(size_t, now.rss, READ_ONCE(readings.most_rss)) + STEP) {
		ashlar = max(ashlar, ashlar_bytes_peak());
		now.anonymous += now.peak - now.rss;
		now.rss = now.peak;
	}
	if (!stats_raise(&readings.most_rss, now.rss))
		return;
	WRITE_ONCE(memory->collected_at_peak, gcc);
	WRITE_ONCE(memory->ashlar_at_peak, min(ashlar, now.anonymous - gcc));
}

static bool can_afford_reading(uint64_t now)
{
	uint64_t paid_until = READ_ONCE(readings.paid_until);

	if (paid_until > now + BURST * PERIOD)
		return false;
	WRITE_ONCE(readings.paid_until, max(paid_until, now) + PERIOD);
	return true;
}

/* Steps to a new peak are always read: there are few, and they matter most. */
void resident_update(struct stats_file *file)
{
	size_t heaps = resident_heaps(), before = READ_ONCE(readings.in_heaps);
	bool moved = max(heaps, before) - min(heaps, before) >= STEP;
	uint64_t now = os_time();

	if (heaps >= READ_ONCE(readings.most_in_heaps) + STEP ||
	    now >= READ_ONCE(readings.time) + PERIOD ||
	    (moved && can_afford_reading(now)))
		resident_read(file);
}

void resident_set_collected(size_t bytes)
{
	WRITE_ONCE(collected_bytes, bytes);
}

void resident_forget(void)
{
	readings = (struct resident_history){};
}
