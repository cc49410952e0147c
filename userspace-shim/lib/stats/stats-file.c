// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Creating the statistics file, and putting the core's figures in it. */
#include <ashlar/stats.h>
#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>

#include <core/arena/internal.h>
#include <core/base/home.h>
#include <core/base/limit.h>
#include <core/slab/size_class.h>
#include <linux/mm.h>

#include "../format/file-map.h"
#include "../format/file-open.h"
#include "stats-file.h"

/* The last rows are kept for sums of what did not fit, one for each kind. */
#define NAMED_ROWS (STATS_ROWS - 4)
#define OTHERS "(others)"

int stats_directory_prepare(const char *directory, char *absolute)
{
	size_t len = 0;

	if (*directory != '/') {
		if (!getcwd(absolute, PATH_MAX - 1))
			return -errno;
		len = strlen(absolute);
		absolute[len++] = '/';
	}
	if (len + strlen(directory) >= PATH_MAX)
		return -ENAMETOOLONG;
	memcpy(absolute + len, directory, strlen(directory) + 1);
	if (!access(absolute, F_OK))
		return 0;

	/* A failure here shows when the file is created. */
	for (char *at = absolute + len + 1; *at; at++) {
		if (*at != '/')
			continue;
		*at = '\0';
		mkdir(absolute, 0777);
		*at = '/';
	}
	return mkdir(absolute, 0777) && errno != EEXIST ? -errno : 0;
}

/* Returns the bytes used, the last of which is NUL. */
static size_t read_command(char *text, size_t room)
{
	static const char cut[] = "\0...";
	int fd = file_open(AT_FDCWD, "/proc/self/cmdline", O_RDONLY);
	size_t size = 0, half = room / 2;
	ssize_t got;

	/* Compilers are given their input last, so the middle is what goes. */
	while ((got = read(fd, text + size, room - 1 - size)) > 0) {
		size += got;
		if (size < room - 1)
			continue;
		size -= half / 4;
		memmove(text + half, text + half + half / 4, size - half);
		memcpy(text + half - sizeof(cut), cut, sizeof(cut));
	}
	if (fd >= 0)
		close(fd);
	if (!size && !prctl(PR_GET_NAME, text))
		size = strlen(text);
	if (!size || text[size - 1])
		text[size++] = '\0';
	return size;
}

size_t stats_describe(char *text, size_t room)
{
	size_t size;

	if (!getcwd(text, room / 4))
		text[0] = '\0';
	size = strlen(text) + 1;
	return size + read_command(text + size, room - size);
}

static void describe_process(struct stats_file *file)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	file->version = STATS_VERSION;
	file->flags = STATS_MARKS_ONLY_EXIT;
	file->pid = getpid();
	file->parent = getppid();
	file->started = stats_time(&now);
	file->text_size = stats_describe(file->text, STATS_TEXT_SIZE);
}

/* A process id comes again after exec, in a container or in a later build. */
static int open_new_file(int directory, struct stats_name *name)
{
	int fd;

	do {
		snprintf(name->file, sizeof(name->file), "%d.%d" STATS_SUFFIX,
			 getpid(), ++name->number);
		fd = file_open(directory, name->file,
			       O_RDWR | O_CREAT | O_EXCL);
	} while (fd == -EEXIST);
	return fd;
}

static int map_new_file(int fd, struct stats_file **result)
{
	struct flock lock = { .l_type = F_WRLCK };
	struct stats_file *file;
	uint64_t magic;
	int error;

	/* The mapping keeps the lock, which tells readers that we are alive. */
	fcntl(fd, F_OFD_SETLK, &lock);
	error = file_reserve(fd, 0, sizeof(*file));
	if (error)
		return error;
	file = mmap(NULL, sizeof(*file), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    0);
	if (file == MAP_FAILED)
		return -errno;
	describe_process(file);
	memcpy(&magic, STATS_MAGIC, sizeof(magic));
	/* Pairs with the acquire in load_process() of ashlar stat. */
	__atomic_store_n((uint64_t *)file, magic, __ATOMIC_RELEASE);
	*result = file;
	return 0;
}

static int open_directory(const struct stats_name *name)
{
	return open(name->directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int stats_file_create(struct stats_name *name, struct stats_file **file)
{
	int at = open_directory(name);
	int fd, error;

	if (at < 0)
		return -errno;
	fd = open_new_file(at, name);
	error = fd;
	if (fd >= 0) {
		error = map_new_file(fd, file);
		if (error)
			unlinkat(at, name->file, 0);
		close(fd);
	}
	close(at);
	if (error)
		name->number = -1;
	return error;
}

int stats_open_in(const struct stats_name *name, const char *file, int flags)
{
	int at = open_directory(name), fd;

	if (at < 0)
		return -errno;
	fd = file_open(at, file, flags);
	close(at);
	return fd;
}

int stats_file_reopen(const struct stats_file *file,
		      const struct stats_name *name)
{
	int fd = stats_open_in(name, name->file, O_RDWR);
	uint64_t started = 0;

	/* The directory may have been emptied, and the name taken by another. */
	if (fd < 0 || (pread(fd, &started, sizeof(started),
			     offsetof(struct stats_file, started)) > 0 &&
		       started == file->started))
		return fd;
	close(fd);
	return -ESTALE;
}

/* Arenas or caches of one name share a row. Classes come first, and once. */
static struct stats_row *find_row(struct stats_table *table,
				  const struct ashlar_usage *usage)
{
	struct stats_row *row = table->rows + table->nr_rows;

	while (usage->kind != ASHLAR_USAGE_CLASS && row-- > table->rows &&
	       row->kind != ASHLAR_USAGE_CLASS)
		if (row->kind == usage->kind &&
		    row->object_size == usage->object_size &&
		    !strncmp(row->name, usage->name, sizeof(row->name) - 1))
			return row;
	return NULL;
}

static void add_usage(const struct ashlar_usage *usage, void *context)
{
	struct ashlar_usage others = { .name = OTHERS, .kind = usage->kind };
	const struct ashlar_usage *key = usage;
	struct stats_table *table = context;
	struct stats_row *row;

	if (!usage->reserved && usage->kind <= ASHLAR_USAGE_LARGE)
		return;
	row = find_row(table, key);
	if (!row && table->nr_rows >= NAMED_ROWS) {
		key = &others;
		row = find_row(table, key);
	}
	if (!row) {
		if (table->nr_rows == STATS_ROWS)
			return;
		row = &table->rows[table->nr_rows++];
		*row = (struct stats_row){
			.kind = key->kind,
			.object_size = key->object_size,
		};
		memcpy(row->name, key->name,
		       strnlen(key->name, sizeof(row->name) - 1));
	}
	row->objects += usage->objects;
	row->used += usage->used;
	row->reserved += usage->reserved;
}

/* Set during a walk, which only one thread makes at a time. */
static struct stats_table *walked;

/* The heap may have changed since its rows were made. */
static void remove_block(struct stats_table *table, size_t size)
{
	bool large = size > MAX_CLASS_SIZE;
	struct stats_row *row = table->rows;

	size = large ? ALIGN(size, PAGE_SIZE) : CLASS_SIZE(size_class(size));
	for (; row < table->rows + table->nr_rows; row++) {
		if (large ? row->kind != ASHLAR_USAGE_LARGE :
			    row->kind != ASHLAR_USAGE_CLASS ||
				    row->object_size != size)
			continue;
		row->objects -= !!row->objects;
		row->used -= min_t(uint64_t, row->used, size);
		row->reserved -= min_t(uint64_t, row->reserved, size);
		return;
	}
}

/* Chunks that came from the heap are in the arena's row, so they leave the others. */
static void remove_chunks(const struct ashlar_arena *arena,
			  struct ashlar_usage *unused)
{
	const struct arena_chunk *chunk = &arena->head;

	while (arena->kind == ARENA_EXCLUSIVE && (chunk = chunk_next(chunk)))
		remove_block(walked, chunk->end - (unsigned long)chunk);
}

static void ignore_usage(const struct ashlar_usage *usage, void *context)
{
}

/* Returns the bytes in live blocks, with arenas' chunks. */
static size_t fill_table(struct stats_table *table, size_t held)
{
	size_t used = 0;

	table->nr_rows = 0;
	table->held = held;
	ashlar_for_each_usage(add_usage, table);
	for (uint32_t i = 0; i < table->nr_rows; i++)
		if (table->rows[i].kind != ASHLAR_USAGE_ARENA)
			used += table->rows[i].used;
	walked = table;
	ashlar_arenas_visit(remove_chunks, ignore_usage, NULL);
	return used;
}

static size_t write_table(struct stats_file *file, size_t held)
{
	uint64_t shown = file->shown;
	unsigned int peak = stats_peak_table(shown) % STATS_TABLES;
	unsigned int next = 0;
	size_t used;

	while (next == peak || next == stats_latest_table(shown))
		next++;
	/* With the fence in ashlar_stats_file_read(): hidden before changed. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	used = fill_table(&file->tables[next], held);
	if (held >= file->tables[peak].held)
		peak = next;
	/* Pairs with the acquire in ashlar_stats_file_read(). */
	__atomic_store_n(&file->shown,
			 stats_shown(stats_serial(shown) + 1, next, peak),
			 __ATOMIC_RELEASE);
	return used;
}

/* The totals of ashlar_read_stats(), without the second walk that it would make. */
size_t stats_file_update(struct stats_file *file)
{
	size_t held = ashlar_bytes_held();
	struct ashlar_stats stats = {
		.mapped = held,
		.resident = held,
		.held = held,
		.used = write_table(file, held),
	};

	ashlar_home_footprint(&stats);
	stats_file_set_held(file, held, ashlar_bytes_peak());
	file->totals.mapped = stats.mapped;
	file->totals.resident = stats.resident;
	file->totals.huge = stats.huge;
	file->totals.used = stats.used;
	return file->tables[stats_peak_table(file->shown)].held;
}
