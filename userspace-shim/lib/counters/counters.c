// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counter files.
 *
 * Names are only ever appended: the name is written, then the count raised,
 * so a process that is killed leaves nothing half done. Each handle indexes
 * the names in private memory, and catches up with what others have added.
 *
 * Lock order: counters_lock, then the file's record lock. That is a classic
 * POSIX lock, as it has to keep apart a parent and a child that share one
 * descriptor. It belongs to the whole process, and closing any descriptor of
 * the file drops it; hence one mutex for all handles.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../format/counter-format.h"
#include "../format/file-map.h"
#include "../format/file-open.h"

struct ashlar_counters {
	struct counter_header *file;
	size_t size;
	struct kept_file kept;
	char *path; /* absolute, or NULL if that could not be found */
	uint32_t capacity;
	uint32_t indexed;
	uint32_t mask;
	uint32_t *buckets; /* 1 + a counter's index, or 0 */
};

/* Zeroes are an unlocked mutex, in glibc and in musl. */
static pthread_mutex_t counters_lock;
static int cancel_state; /* of the thread that holds counters_lock */

static void lock_process(void)
{
	pthread_mutex_lock(&counters_lock);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
}

static void unlock_process(void)
{
	pthread_setcancelstate(cancel_state, NULL);
	pthread_mutex_unlock(&counters_lock);
}

static void free_lock_in_child(void)
{
	pthread_mutex_init(&counters_lock, NULL);
}

/*
 * fork() does not take the lock, since another fork handler may wait for a thread
 * that wants it. What it guards is usable wherever that thread has stopped.
 * Threads that race here may each register the handler, which does no harm.
 */
static void prepare_for_forks(void)
{
	static bool prepared;

	if (!__atomic_load_n(&prepared, __ATOMIC_ACQUIRE) &&
	    !pthread_atfork(NULL, NULL, free_lock_in_child))
		__atomic_store_n(&prepared, true, __ATOMIC_RELEASE);
}

static int lock_file(int fd, short type)
{
	struct flock lock = { .l_type = type, .l_len = 1 };

	while (fcntl(fd, F_SETLKW, &lock))
		if (errno != EINTR)
			return -errno;
	return 0;
}

static void *fail(int error)
{
	errno = -error;
	return NULL;
}

static int map_file(struct ashlar_counters *counters, size_t size)
{
	void *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			  counters->kept.fd, 0);

	if (file == MAP_FAILED)
		return -errno;
	counters->file = file;
	counters->size = size;
	return 0;
}

static void unmap_file(struct ashlar_counters *counters)
{
	if (counters->file)
		munmap(counters->file, counters->size);
	counters->file = NULL;
}

/* The capacity comes last, so the next opener can redo a killed attempt. */
static int format_file(struct ashlar_counters *counters, uint32_t capacity)
{
	struct counter_header header = { .version = COUNTER_VERSION };
	size_t size = counter_file_size(capacity);
	int fd = counters->kept.fd;
	int error;

	memcpy(header.magic, COUNTER_MAGIC, sizeof(header.magic));
	unmap_file(counters);
	if (!file_may_reach(size))
		return -EFBIG;
	if (ftruncate(fd, 0))
		return -errno;
	error = file_write(fd, &header, sizeof(header), 0);
	if (!error)
		error = file_reserve(fd, 0, size);
	if (!error)
		error = map_file(counters, size);
	if (error)
		return ftruncate(fd, 0) ? -errno : error;
	counters->file->capacity = capacity;
	counters->capacity = capacity;
	return 0;
}

static int load_file(struct ashlar_counters *counters, const struct stat *st,
		     uint32_t capacity)
{
	int found = 0;

	if (st->st_size) {
		found = map_file(counters, st->st_size);
		if (!found)
			found = ashlar_counter_file_check(counters->file,
							  counters->size);
	}
	if (found < 0)
		return found;
	if (!found)
		return capacity ? format_file(counters, capacity) : -ENODATA;

	counters->capacity = found;
	/* Copying a file may have turned its zeroes into holes. */
	if (st->st_blocks * 512 < st->st_size)
		return file_reserve(counters->kept.fd, 0, st->st_size);
	return 0;
}

static bool names_file(const char *path, const struct kept_file *kept)
{
	struct stat st;

	return !stat(path, &st) && file_is_same(kept, &st);
}

/* Returns -EIDRM if a creator that failed has removed the file meanwhile. */
static int open_file(struct ashlar_counters *counters, const char *path,
		     uint32_t capacity)
{
	struct stat st;
	bool is_new;
	int fd, error;

	is_new = stat(path, &st);
	if (!is_new && !S_ISREG(st.st_mode))
		return S_ISDIR(st.st_mode) ? -EISDIR : -EMEDIUMTYPE;
	fd = file_open(AT_FDCWD, path, O_RDWR | (capacity ? O_CREAT : 0));
	if (fd < 0)
		return fd;

	error = file_keep(&counters->kept, fd) ?: lock_file(fd, F_WRLCK);
	if (!error && fstat(fd, &st))
		error = -errno;
	if (error)
		goto close;
	if (!st.st_nlink && !names_file(path, &counters->kept)) {
		error = -EIDRM;
		goto close;
	}
	error = load_file(counters, &st, capacity);
	if (!error) {
		lock_file(fd, F_UNLCK);
		return 0;
	}
	if (is_new && !st.st_size)
		unlink(path);
	unmap_file(counters);
close:
	close(fd);
	return error;
}

/* Opens the file again if the program has closed or reused its descriptor. */
static int restore_descriptor(struct ashlar_counters *counters)
{
	struct stat st;
	int fd;

	if (file_is_kept(&counters->kept))
		return 0;
	if (!counters->path || !names_file(counters->path, &counters->kept))
		return -ESTALE;
	fd = file_open(AT_FDCWD, counters->path, O_RDWR);
	if (fd < 0)
		return fd;
	if (!fstat(fd, &st) && file_is_same(&counters->kept, &st) &&
	    !file_keep(&counters->kept, fd))
		return 0;
	close(fd);
	return -ESTALE;
}

struct ashlar_counters *ashlar_counters_open(const char *path,
					     unsigned int capacity)
{
	struct ashlar_counters *counters;
	size_t buckets = 2;
	int error;

	if (!path || capacity > ASHLAR_COUNTERS_MAX)
		return fail(-EINVAL);
	counters = calloc(1, sizeof(*counters));
	if (!counters)
		return NULL;

	prepare_for_forks();
	lock_process();
	do {
		error = open_file(counters, path, capacity);
	} while (error == -EIDRM);
	unlock_process();
	if (error) {
		free(counters);
		return fail(error);
	}

	counters->path = realpath(path, NULL);
	while (buckets < 2 * counters->capacity)
		buckets *= 2;
	counters->mask = buckets - 1;
	counters->buckets = calloc(buckets, sizeof(*counters->buckets));
	if (!counters->buckets) {
		ashlar_counters_close(counters);
		return fail(-ENOMEM);
	}
	return counters;
}

static char *name_at(const struct ashlar_counters *counters, uint32_t index)
{
	return counter_name(counters->file, counters->capacity, index);
}

/* The bucket that holds @name, or the empty one where it belongs. */
static uint32_t *find_bucket(struct ashlar_counters *counters, const char *name)
{
	uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */

	for (size_t i = 0; i < COUNTER_NAME_SIZE && name[i]; i++)
		hash = (hash ^ (unsigned char)name[i]) * 0x100000001b3;
	for (hash ^= hash >> 32;; hash++) {
		uint32_t *bucket = &counters->buckets[hash & counters->mask];

		if (!*bucket || !strncmp(name_at(counters, *bucket - 1), name,
					 COUNTER_NAME_SIZE))
			return bucket;
	}
}

static uint64_t *find_counter(struct ashlar_counters *counters,
			      const char *name)
{
	uint32_t count = counter_count(counters->file, counters->capacity);
	uint32_t *bucket;

	for (uint32_t index = counters->indexed; index < count; index++) {
		bucket = find_bucket(counters, name_at(counters, index));
		if (!*bucket)
			*bucket = index + 1;
		/* A forked child must not find the count ahead of the bucket. */
		__atomic_store_n(&counters->indexed, index + 1,
				 __ATOMIC_RELEASE);
	}
	bucket = find_bucket(counters, name);
	return *bucket ? counter_value(counters->file, *bucket - 1) : NULL;
}

static uint64_t *add_counter(struct ashlar_counters *counters, const char *name)
{
	uint32_t index = counters->indexed;
	char *slot;

	if (index == counters->capacity)
		return NULL;
	/* A process that was killed here may have left a longer name. */
	slot = name_at(counters, index);
	memset(slot, 0, COUNTER_NAME_SIZE);
	memcpy(slot, name, strlen(name));
	/* Pairs with the acquire in counter_count(). */
	__atomic_store_n(&counters->file->count, index + 1, __ATOMIC_RELEASE);
	return counter_value(counters->file, index);
}

uint64_t *ashlar_counter(struct ashlar_counters *counters, const char *name)
{
	uint64_t *counter;
	int error = 0;

	if (!counters || !name || !*name)
		return fail(-EINVAL);
	if (strnlen(name, COUNTER_NAME_SIZE) > ASHLAR_COUNTER_NAME_MAX)
		return fail(-ENAMETOOLONG);

	lock_process();
	counter = find_counter(counters, name);
	if (!counter)
		error = restore_descriptor(counters) ?:
				lock_file(counters->kept.fd, F_WRLCK);
	if (!counter && !error) {
		counter = find_counter(counters, name);
		if (!counter)
			counter = add_counter(counters, name);
		lock_file(counters->kept.fd, F_UNLCK);
	}
	unlock_process();
	return counter ?: fail(error ?: -ENOSPC);
}

int ashlar_counters_close(struct ashlar_counters *counters)
{
	int error;

	if (!counters)
		return 0;
	unmap_file(counters);
	lock_process();
	error = file_release(&counters->kept);
	unlock_process();
	free(counters->path);
	free(counters->buckets);
	free(counters);
	return error;
}
