// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reading a statistics file while its process may be writing it. */
#include <errno.h>
#include <string.h>

#include "counter-format.h"
#include "stats-format.h"

/* Copying is quicker than making a table, so a second try is already rare. */
#define MAX_TRIES 100

#define VERSION_1_SIZE offsetof(struct stats_file, memory)

_Static_assert(offsetof(struct stats_file, text) == 128, "a released format");
_Static_assert(VERSION_1_SIZE == 54320, "a released format");
_Static_assert(sizeof(struct stats_file) == 54384, "a released format");
_Static_assert(sizeof(struct stats_binary) == 64, "a released format");

static bool copy_table(struct stats_file *copy, const struct stats_file *file,
		       unsigned int index)
{
	struct stats_table *to = &copy->tables[index];
	const struct stats_table *from = &file->tables[index];

	memcpy(to, from, offsetof(struct stats_table, rows));
	if (to->nr_rows > STATS_ROWS)
		return false;
	memcpy(to->rows, from->rows, to->nr_rows * sizeof(*to->rows));
	for (uint32_t i = 0; i < to->nr_rows; i++)
		to->rows[i].name[sizeof(to->rows->name) - 1] = '\0';
	return true;
}

static bool copy_file(struct stats_file *copy, const struct stats_file *file,
		      uint64_t shown)
{
	memcpy(copy, file, offsetof(struct stats_file, tables));
	copy->shown = shown;
	return copy->text_size && copy->text_size <= STATS_TEXT_SIZE &&
	       !copy->text[copy->text_size - 1] &&
	       stats_latest_table(shown) < STATS_TABLES &&
	       stats_peak_table(shown) < STATS_TABLES &&
	       copy_table(copy, file, stats_latest_table(shown)) &&
	       copy_table(copy, file, stats_peak_table(shown));
}

int ashlar_stats_file_read(const void *bytes, size_t size,
			   struct stats_file *copy)
{
	const struct stats_file *file = bytes;
	int tries = MAX_TRIES;
	uint64_t shown;
	bool sound;
	int error;

	error = ashlar_file_check(file, size, STATS_MAGIC, STATS_VERSION,
				  VERSION_1_SIZE);
	if (error)
		return error;
	memset(&copy->memory, 0, sizeof(*file) - VERSION_1_SIZE);
	if (file->version > 1) {
		if (size < sizeof(*file))
			return -ENODATA;
		memcpy(&copy->memory, &file->memory,
		       sizeof(*file) - VERSION_1_SIZE);
	}
	do {
		/* Both barriers pair with those in write_table(). */
		shown = __atomic_load_n(&file->shown, __ATOMIC_ACQUIRE);
		sound = copy_file(copy, file, shown);
		/* The tables are read before the word is read again. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (__atomic_load_n(&file->shown, __ATOMIC_RELAXED) != shown &&
		 --tries);
	return sound ? 0 : -EBADMSG;
}
