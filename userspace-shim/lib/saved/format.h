/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The file of a saved arena, as Documentation/reference/file-formats.rst describes it.
 *
 * The byte at an offset belongs at that distance from the arena's address. The
 * header takes the place of the arena's structure, which is therefore free to
 * change: loading builds a new one over the header.
 */
#ifndef ASHLAR_SAVED_FORMAT_H
#define ASHLAR_SAVED_FORMAT_H

#include <core/arena/savable.h>
#include <linux/build_bug.h>
#include <linux/types.h>
#include <sys/stat.h>

#define SAVED_MAGIC "ASHLARA\n"
#define SAVED_VERSION 1

/**
 * struct saved_header - the start of the file, in the machine's byte order
 * @magic: SAVED_MAGIC, without a NUL
 * @version: SAVED_VERSION. Any later version keeps these two where they are.
 * @tag: the caller's
 * @address: of the arena
 * @size: of the whole file
 * @root: an address, or 0
 * @data_sum: the checksum of all that follows the header
 * @modified: the time of the file as it was saved, or 0; see saved_time()
 * @zeroes: unused
 * @header_sum: the checksum of all that precedes it
 */
struct saved_header {
	char magic[8];
	u64 version;
	u64 tag;
	u64 address;
	u64 size;
	u64 root;
	u64 data_sum;
	u64 modified;
	u64 zeroes[23];
	u64 header_sum;
};

static_assert(sizeof(struct saved_header) == 256);
static_assert(sizeof(struct saved_header) == SAVABLE_FLOOR);

#define SAVED_TICKS_PER_SECOND 1000000000ULL

/* Returns when @file was last modified, in nanoseconds since the epoch. */
static inline u64 saved_time(const struct stat *file)
{
	return file->st_mtim.tv_sec * SAVED_TICKS_PER_SECOND +
	       file->st_mtim.tv_nsec;
}

#define CHECKSUM_LANES 4

/* Starts as zeroes. */
struct checksum {
	u64 lanes[CHECKSUM_LANES];
	u64 size;
};

/* All pieces but the last have a multiple of 32 bytes. */
void checksum_add(struct checksum *sum, const void *bytes, size_t size);
u64 checksum_end(const struct checksum *sum);

u64 checksum_of(const void *bytes, size_t size);

static inline u64 saved_header_sum(const struct saved_header *header)
{
	return checksum_of(header, offsetof(struct saved_header, header_sum));
}

#endif /* ASHLAR_SAVED_FORMAT_H */
