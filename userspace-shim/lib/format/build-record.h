/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The record of a build that "ashlar heap" has watched, as
 * Documentation/reference/file-formats.rst describes it: a header, and then entries.
 *
 * Entries are appended as the build runs, so a record that ends early is good up to
 * there. Times are nanoseconds since the start, and sizes are bytes.
 */
#ifndef ASHLAR_FORMAT_BUILD_RECORD_H
#define ASHLAR_FORMAT_BUILD_RECORD_H

#include <stdint.h>

#define RECORD_MAGIC "ASHLARBD"
#define RECORD_VERSION 1
#define RECORD_SUFFIX ".build"

/* No entry is larger. */
#define RECORD_MAX_ENTRY (1 << 20)

struct record_header {
	char magic[8];
	uint32_t version;
	uint32_t room_is_cgroups;
	uint64_t started; /* nanoseconds since 1970 */
	uint64_t room; /* the memory that was free at the start, or 0 */
};

/* A reader skips the kinds that it does not know. */
enum entry_kind {
	ENTRY_COMMAND = 1, /* text: the directory, then the command */
	ENTRY_PROCESS,
	ENTRY_TOTAL,
	ENTRY_PEAK,
	ENTRY_WAIT,
	ENTRY_OOM_KILL,
	ENTRY_END,
};

struct entry_header {
	uint32_t kind;
	uint32_t size; /* of what follows */
};

enum entry_state {
	ENTRY_RUNNING,
	ENTRY_EXITED,
	ENTRY_KILLED,
	ENTRY_EXECUTED,
	ENTRY_UNKNOWN,
};

/* Why a process has no stacks. */
enum entry_obstacle {
	OBSTACLE_NONE, /* or none that is known */
	OBSTACLE_SMALL_HEAP,
	OBSTACLE_STATIC,
	OBSTACLE_OWN_MALLOC,
	OBSTACLE_ENVIRONMENT,
	OBSTACLE_OTHER_USER,
	OBSTACLE_OUT_OF_REACH,
	OBSTACLE_NO_FILE, /* see ->error */
	OBSTACLE_PRUNED,
	OBSTACLE_CLONE,
	NR_OBSTACLES,
};

/* A later entry with the same id replaces this one. */
struct entry_process {
	uint32_t id, job_id;
	uint32_t pid, parent;
	uint64_t started, ended;
	uint64_t peak_rss, rss, doubt;
	uint64_t peak_memory, job_peak;
	uint64_t cpu;
	uint32_t file_pid; /* with the next, it names the statistics file */
	int32_t file_number; /* or -1 */
	int16_t status; /* the exit status or the signal, or -1 */
	uint8_t state, obstacle;
	uint16_t error;
	uint16_t is_driver; /* it has no job and starts other programs, as make does */
	/* Text follows: the job or nothing, the directory, and then the command. */
};

/* The highest total since the last such entry. */
struct entry_total {
	uint64_t time, bytes;
};

struct entry_share {
	uint32_t id;
	uint32_t unused;
	uint64_t bytes;
};

/* The worst moment so far, and each process's part of it. */
struct entry_peak {
	uint64_t time, bytes;
	struct entry_share shares[];
};

struct entry_wait {
	uint32_t id, job_id;
	uint64_t from, to;
};

struct entry_oom_kill {
	uint64_t time, count; /* since the start */
};

struct entry_end {
	uint64_t time;
	uint64_t largest_rss; /* of any process that was waited for, by the kernel */
	uint64_t build_cpu, watcher_cpu;
	uint64_t nr_processes;
};

#endif /* ASHLAR_FORMAT_BUILD_RECORD_H */
