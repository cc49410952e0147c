/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The statistics file, as Documentation/reference/file-formats.rst describes it: this
 * header, the directory and the command, and then the tables. With sampling,
 * the list of binaries and the table of stacks follow.
 */
#ifndef ASHLAR_FORMAT_STATS_FORMAT_H
#define ASHLAR_FORMAT_STATS_FORMAT_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define STATS_MAGIC "ASHLARST"
#define STATS_VERSION 2
#define STATS_SUFFIX ".stats"

/*
 * One table is the latest, one is from the peak, and the next is written into
 * a third. So a process that is killed never leaves half of one on show.
 */
#define STATS_TABLES 3

/* Room for the size classes and some eighty names of caches and arenas. */
#define STATS_ROWS 160

/* The directory and the command. A longer command loses its middle. */
#define STATS_TEXT_SIZE 8064

/* Mapped from the first on, which suits any page size. Room for 250 binaries. */
#define STATS_BINARIES_AT (64 << 10)
#define STATS_BINARIES_SIZE (32 << 10)
#define STATS_STACKS_AT (STATS_BINARIES_AT + STATS_BINARIES_SIZE)

/* A longer one is cut. */
#define STATS_BUILD_ID_SIZE 32

enum stats_end {
	STATS_NOT_ENDED,
	STATS_EXITED,
	STATS_EXECUTED, /* only without STATS_MARKS_ONLY_EXIT */
};

/* The writer does not mark _exit() or exec, so STATS_NOT_ENDED is no sign of a kill. */
#define STATS_MARKS_ONLY_EXIT 1

struct stats_totals {
	uint64_t mapped;
	uint64_t resident;
	uint64_t huge;
	uint64_t held;
	uint64_t peak;
	uint64_t used;
};

/* The whole process, as the kernel counts it. */
struct stats_memory {
	uint64_t rss;
	uint64_t peak_rss;
	uint64_t collected; /* gcc's garbage-collected heap */
	/* The parts of the highest reading. */
	uint64_t ashlar_at_peak;
	uint64_t collected_at_peak;
};

struct stats_row {
	char name[64];
	uint32_t kind; /* enum ashlar_usage_kind */
	uint32_t object_size;
	uint64_t objects;
	uint64_t used;
	uint64_t reserved;
};

struct stats_table {
	uint32_t nr_rows;
	uint32_t unused;
	uint64_t held; /* when the table was taken */
	struct stats_row rows[STATS_ROWS];
};

struct stats_file {
	char magic[8];
	uint32_t version;
	uint32_t end; /* enum stats_end */
	uint32_t pid;
	uint32_t parent;
	uint64_t started; /* nanoseconds since 1970 */
	uint64_t shown; /* see stats_shown() */
	struct stats_totals totals;
	uint32_t text_size;
	uint32_t flags;
	uint32_t unused[8];
	char text[STATS_TEXT_SIZE]; /* strings, each with its NUL */
	struct stats_table tables[STATS_TABLES];
	/* Version 1 ends here. */
	struct stats_memory memory;
	uint32_t interval; /* ASHLAR_STACKS, or 0 */
	uint32_t has_stacks; /* 1 once the binaries and the stacks are there */
	uint32_t stacks_error; /* errno of the last failure to make room for them */
	uint32_t reserved;
	uint64_t unsampled; /* bytes in use when sampling began */
};

/* A program or library that some frame lies in. */
struct stats_binary {
	uint32_t size; /* of the record, a multiple of 8 */
	uint32_t build_id_size;
	uint64_t key; /* the writer's hash of it */
	/* Of the file, to tell a change where there is no build id. */
	uint64_t file_size;
	uint64_t modified; /* nanoseconds since 1970 */
	uint8_t build_id[STATS_BUILD_ID_SIZE];
	char path[];
};

struct stats_binaries {
	uint64_t end; /* of the last whole record; they follow */
};

/*
 * A frame is an address as its binary was linked, and where that binary's record
 * is. Code of no known binary has 0 for that, and its address in memory.
 */
#define FRAME_ADDRESS_BITS 48
#define frame_address(frame) ((frame) & ((1ULL << FRAME_ADDRESS_BITS) - 1))
#define frame_binary(frame) (((frame) >> FRAME_ADDRESS_BITS) * 8)

/* In place of the frames of a stack that could not be walked. */
#define FRAME_NOT_UNWOUND (~2ULL)

static inline uint64_t stats_time(const struct timespec *time)
{
	return time->tv_sec * 1000000000ULL + time->tv_nsec;
}

static inline uint64_t stats_frame(uint64_t binary, uint64_t address)
{
	return binary / 8 << FRAME_ADDRESS_BITS | frame_address(address);
}

/* One word, so that it changes at once and readers can tell that it has. */
static inline uint64_t stats_shown(uint64_t serial, unsigned int latest,
				   unsigned int peak)
{
	return serial << 16 | peak << 8 | latest;
}

#define stats_serial(shown) ((shown) >> 16)
#define stats_peak_table(shown) ((uint8_t)((shown) >> 8))
#define stats_latest_table(shown) ((uint8_t)(shown))

/*
 * Copies @file, which is aligned to 8 and may be changing or hold anything.
 * In @copy, indices and counts are in range, strings end, and what its version
 * lacks is zero. Returns 0 or a negative errno of ashlar_counters_open().
 */
int ashlar_stats_file_read(const void *file, size_t size,
			   struct stats_file *copy);

#endif /* ASHLAR_FORMAT_STATS_FORMAT_H */
