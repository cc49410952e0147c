/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The lines that "perf script" prints. All are given without their line end. */
#ifndef PERF_SCRIPT_H
#define PERF_SCRIPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
	const char *bytes;
	size_t len;
};

#define TEXT(literal) ((struct text){ literal, sizeof(literal) - 1 })

static inline struct text between(const char *start, const char *end)
{
	return (struct text){ start, end - start };
}

/* "cc1 4021/4022 [001] 917.52: 250000 cpu-clock:" */
struct header {
	struct text command;
	struct text pid; /* "?" if there is only one number */
	struct text tid;
	struct text event; /* empty if the line does not end with one */
	uint64_t period;
};

/* "	  4005b1 main+0x11 (/usr/bin/cc1)" */
struct frame {
	struct text symbol; /* without the offset */
	struct text module;
};

/* What --show-task-events and its like add: "... PERF_RECORD_EXIT(1:1):(0:0)" */
bool is_record(struct text line);

bool parse_header(struct text line, struct header *header);
bool parse_frame(struct text line, struct frame *frame);

/* The most that fold_frame() writes. */
size_t folded_size(const struct frame *frame);

/*
 * Writes ";name" for the frame's function and for each one inlined in it, and
 * returns the end. @annotate marks kernel and just-in-time code.
 */
char *fold_frame(char *out, const struct frame *frame, bool java,
		 bool annotate);

#endif /* PERF_SCRIPT_H */
