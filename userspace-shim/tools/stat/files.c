// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finding and reading the files that ashlar stat shows. */
#include <ashlar/counters.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/text.h"
#include "../stacks/profile.h"
#include "stat.h"

/* Mapped, not read: a copy could tear a counter that is being added to. */
int map_file(const char *path, struct mapped_file *file)
{
	struct flock lock = { .l_type = F_RDLCK };
	struct stat st;
	int error = 0;
	int fd;

	*file = (struct mapped_file){};
	if (stat(path, &st))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return -EMEDIUMTYPE;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	file->locked = !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
	if (st.st_size) {
		file->bytes =
			mmap(NULL, st.st_size, PROT_READ, MAP_SHARED, fd, 0);
		if (file->bytes == MAP_FAILED)
			error = -errno;
		else
			file->size = st.st_size;
	}
	close(fd);
	return error;
}

void unmap_file(struct mapped_file *file)
{
	if (file->size)
		munmap(file->bytes, file->size);
}

bool refuse(const char *path, int error)
{
	complain("%s: %s", path,
		 error == -EMEDIUMTYPE ?
			 "not an Ashlar counter or statistics file" :
			 ashlar_counters_strerror(-error));
	return false;
}

bool is_directory(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISDIR(st.st_mode);
}

bool has_stats_suffix(const char *name)
{
	return !fnmatch("*" STATS_SUFFIX, name, 0);
}

/* Whether its process has not got as far as filling it. */
static bool is_starting(const struct mapped_file *file)
{
	/* Pairs with the release in map_new_file(). */
	return !file->size ||
	       (file->size <= sizeof(struct stats_file) &&
		!__atomic_load_n((uint64_t *)file->bytes, __ATOMIC_ACQUIRE));
}

static const char *program_of(const struct process *process)
{
	const char *name = basename(process->command[0] ?: "");

	return *name ? name : "[no name]";
}

/* With a @profile, the stacks go there. Sets *@size to the bytes that it saw. */
static int load_once(struct process *process, const char *path,
		     struct profile *profile, size_t *size)
{
	struct mapped_file file;
	int error = map_file(path, &file);

	*size = file.size;
	if (error)
		return error;
	error = is_starting(&file) ? -EAGAIN :
				     process_parse(process, file.bytes,
						   file.size, file.locked);
	if (!error && profile) {
		error = profile_add(profile, file.bytes, file.size,
				    program_of(process));
		if (error)
			process_free(process);
	}
	unmap_file(&file);
	return error;
}

/* A file that seems cut short may have grown since it was mapped. */
static int load_process(struct process *process, const char *path,
			struct profile *profile)
{
	size_t size = 0, before;
	int error;

	do {
		before = size;
		error = load_once(process, path, profile, &size);
	} while (error == -ENODATA && size > before);
	if (!error)
		process->path = text_format("%s", path);
	return error;
}

static int by_peak(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	if (process_peak(a) != process_peak(b))
		return process_peak(a) < process_peak(b) ? 1 : -1;
	return strverscmp(a->path, b->path);
}

static int is_stats_file(const struct dirent *entry)
{
	return has_stats_suffix(entry->d_name);
}

/* One bad file does not hide the others. */
static bool read_directory(struct ranking *ranking, const char *directory,
			   struct profile *profile)
{
	const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
	struct dirent **entries;
	bool all_read = true;
	int found;

	*ranking = (struct ranking){};
	found = scandir(directory, &entries, is_stats_file, versionsort);
	if (found < 0)
		return refuse(directory, -errno);
	ranking->processes = resize_array(NULL, found, sizeof(struct process));
	for (int i = 0; i < found; i++) {
		struct process *process = &ranking->processes[ranking->count];
		char *path = text_format("%s%s%s", directory, slash,
					 entries[i]->d_name);
		int error = load_process(process, path, profile);

		if (error && error != -EAGAIN && error != -ENOENT)
			all_read = refuse(path, error);
		if (!error && profile)
			process_free(process);
		else if (!error)
			ranking->count++;
		free(path);
		free(entries[i]);
	}
	free(entries);
	return all_read;
}

bool ranking_read(struct ranking *ranking, const char *directory)
{
	bool all_read = read_directory(ranking, directory, NULL);

	if (ranking->count)
		qsort(ranking->processes, ranking->count,
		      sizeof(struct process), by_peak);
	return all_read;
}

void ranking_free(struct ranking *ranking)
{
	while (ranking->count)
		process_free(&ranking->processes[--ranking->count]);
	free(ranking->processes);
}

bool stacks_read(struct profile *profile, const char *path)
{
	struct ranking none;
	struct process process;
	bool all_read;
	int error;

	if (is_directory(path)) {
		all_read = read_directory(&none, path, profile);
		ranking_free(&none);
		return all_read;
	}
	error = load_process(&process, path, profile);
	if (!error)
		process_free(&process);
	else if (error == -EMEDIUMTYPE || error == -EAGAIN)
		complain("%s: not an Ashlar statistics file", path);
	else
		refuse(path, error);
	return !error;
}
