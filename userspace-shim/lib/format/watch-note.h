/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What a process with Ashlar inside tells "ashlar heap": that it is there, which
 * file is its own, and its exact peak at exit. So the shortest process is seen,
 * and needs no file. Each note is one write() to a FIFO, which never blocks.
 */
#ifndef ASHLAR_FORMAT_WATCH_NOTE_H
#define ASHLAR_FORMAT_WATCH_NOTE_H

#include <stdint.h>

/* It is in the directory of the statistics files. */
#define WATCH_FIFO "watcher"

/* A static program may be of another release than the watcher. */
#define WATCH_NOTE_MAGIC 0x314e5741

/* With its text. This is below PIPE_BUF, so notes never mix. */
#define WATCH_NOTE_SIZE 2048

/* A watched process gets a statistics file once its heaps have this size. */
#define WATCH_LEAST_HEAP (1 << 20)

enum watch_note_flags {
	WATCH_NOTE_FORKED = 1,
	WATCH_NOTE_EXITING = 2,
};

struct watch_note {
	uint32_t magic;
	uint16_t size; /* with the text, a multiple of 8 */
	uint16_t text_size; /* 0 in all but the first note of a process */
	uint32_t pid, parent;
	uint64_t pid_namespace; /* its inode, or 0 if that is not known */
	/* An address among those that exec puts on the stack, to tell programs apart. */
	uint64_t stack;
	uint64_t time; /* of CLOCK_BOOTTIME, in nanoseconds */
	uint64_t cpu, peak_rss, anonymous;
	int32_t file; /* N of PID.N.stats, or -1 */
	uint16_t error; /* why that file could not be created */
	uint16_t flags;
	/* The text follows: the directory and the command, each word with its NUL. */
};

#endif /* ASHLAR_FORMAT_WATCH_NOTE_H */
