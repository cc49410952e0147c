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
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/job.h"
#include "../common/text.h"
#include "../stacks/profile.h"
#include "build.h"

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

bool has_record_suffix(const char *name)
{
	return !fnmatch("*" RECORD_SUFFIX, name, 0);
}

int latest_record(const char *directory)
{
	DIR *entries = opendir(directory);
	struct dirent *entry;
	int latest = -1;

	while (entries && (entry = readdir(entries)))
		if (!fnmatch("[0-9]*" RECORD_SUFFIX, entry->d_name, 0))
			latest = MAX(latest, atoi(entry->d_name));
	if (entries)
		closedir(entries);
	return latest;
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
	const char *name = job_program(process->command);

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
		if (error) {
			process_free(process);
		} else {
			free(profile->subject);
			profile->subject = profile->nr_processes == 1 ?
						   process_label(process) :
						   NULL;
		}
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
	if (a->is_watched || b->is_watched)
		return (a->seen.id > b->seen.id) - (a->seen.id < b->seen.id);
	return strverscmp(a->path, b->path);
}

static int is_stats_file(const struct dirent *entry)
{
	return has_stats_suffix(entry->d_name);
}

static char *path_in(const char *directory, const char *name)
{
	return text_format("%s%s%s", directory,
			   directory[strlen(directory) - 1] == '/' ? "" : "/",
			   name);
}

static char *directory_of(const char *path)
{
	int length = basename(path) - path;

	return length ? text_format("%.*s", length, path) : text_format(".");
}

/* Adds the files that the @ranking does not have. One bad file hides no other. */
static bool read_directory(struct ranking *ranking, const char *directory,
			   struct profile *profile)
{
	struct dirent **entries;
	struct set known = {};
	bool all_read = true;
	int found = scandir(directory, &entries, is_stats_file, versionsort);

	if (found < 0)
		return refuse(directory, -errno);
	for (size_t i = 0; i < ranking->count; i++)
		if (ranking->processes[i].seen.file_number >= 0)
			set_string(
				&known,
				stats_name_of(&ranking->processes[i].seen).text);
	ranking->processes = resize_array(ranking->processes,
					  ranking->count + found,
					  sizeof(struct process));
	for (int i = 0, nr_known = known.count; i < found; i++) {
		struct process *process = &ranking->processes[ranking->count];
		char *path = path_in(directory, entries[i]->d_name);
		int error = -ENOENT;

		if ((int)set_index(set_string(&known, entries[i]->d_name)) >=
		    nr_known)
			error = load_process(process, path, profile);
		if (error && error != -EAGAIN && error != -ENOENT)
			all_read = refuse(path, error);
		if (!error && profile)
			process_free(process);
		else if (!error)
			ranking->count++;
		free(path);
		free(entries[i]);
	}
	set_free(&known);
	free(entries);
	return all_read;
}

/* The file has Ashlar's figures and more of the command. The record has the rest. */
static bool add_file(struct process *process, const char *directory)
{
	char *path = path_in(directory, stats_name_of(&process->seen).text);
	struct process whole;
	int error = load_process(&whole, path, NULL);

	if (!error) {
		free(whole.job);
		whole.job = process->job;
		process->job = NULL;
		whole.is_watched = true;
		whole.met_oom_killer = process->met_oom_killer;
		whole.seen = process->seen;
		whole.at_worst = process->at_worst;
		process_free(process);
		*process = whole;
	} else if (error != -EAGAIN && error != -ENOENT) {
		refuse(path, error);
	}
	free(path);
	return !error || error == -EAGAIN || error == -ENOENT;
}

static bool read_record(struct ranking *ranking, const char *path, size_t most)
{
	struct flock lock = { .l_type = F_RDLCK };
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), error;
	FILE *in = fd < 0 ? NULL : fdopen(fd, "r");
	bool all_read = true, is_live;
	char *directory;

	*ranking = (struct ranking){};
	if (!in)
		return refuse(path, -errno);
	is_live = !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
	error = record_parse(ranking, in, most);
	fclose(in);
	if (error) {
		ranking_free(ranking);
		return refuse(path, error);
	}
	ranking->build->is_live = is_live;
	directory = directory_of(path);
	for (size_t i = 0; i < ranking->count; i++) {
		struct process *process = &ranking->processes[i];

		if (process->seen.file_number >= 0)
			all_read &= add_file(process, directory);
		process_take_seen(process, ranking->build);
	}
	free(directory);
	return all_read;
}

static void rank(struct ranking *ranking)
{
	if (ranking->count)
		qsort(ranking->processes, ranking->count,
		      sizeof(struct process), by_peak);
	if (ranking->build)
		jobs_collect(ranking);
}

bool ranking_read_record(struct ranking *ranking, const char *path, size_t most)
{
	bool all_read = read_record(ranking, path, most);

	rank(ranking);
	return all_read;
}

bool ranking_read(struct ranking *ranking, const char *path)
{
	int latest = latest_record(path);
	bool all_read = true;

	if (has_record_suffix(path) && !is_directory(path))
		return ranking_read_record(ranking, path, SIZE_MAX);
	*ranking = (struct ranking){};
	if (latest >= 0) {
		char *name = text_format("%d" RECORD_SUFFIX, latest);
		char *record = path_in(path, name);

		all_read = read_record(ranking, record, SIZE_MAX);
		free(record);
		free(name);
	}
	all_read &= read_directory(ranking, path, NULL);
	rank(ranking);
	return all_read;
}

void ranking_free(struct ranking *ranking)
{
	while (ranking->count)
		process_free(&ranking->processes[--ranking->count]);
	free(ranking->processes);
	build_free(ranking->build);
	*ranking = (struct ranking){};
}

bool stacks_read(struct profile *profile, const char *path)
{
	struct ranking none = {};
	struct process process;
	bool all_read;
	int error;

	free(profile->saved_names);
	profile->saved_names = is_directory(path) ? text_format("%s", path) :
						    directory_of(path);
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
