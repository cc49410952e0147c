// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Asking addr2line about each binary that is still the one that ran, once. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "../../lib/format/build-id.h"
#include "../common/elf-file.h"
#include "../common/program.h"
#include "../common/text.h"
#include "profile.h"

/* Distributions put LLVM's version in the name. */
#define NEWEST_LLVM 40
#define OLDEST_LLVM 10

/* A build id is among the first notes of its segment. */
#define MAX_NOTES_SIZE 4096

/* One file may have run under several names. */
struct question {
	dev_t device;
	ino_t inode;
	struct location *location;
};

/* LLVM's is much faster on large binaries, and knows where a symbol ends. */
static char *find_symbolizer(void)
{
	const char *search = getenv("PATH");
	char *path = NULL, name[32];

	for (int n = NEWEST_LLVM; !path && n >= OLDEST_LLVM; n--) {
		snprintf(name, sizeof(name), "llvm-addr2line-%d", n);
		path = find_command(name, search);
	}
	return path					      ?:
		       find_command("llvm-addr2line", search) ?:
		       find_command("addr2line", search);
}

static void read_build_id(const struct elf *elf, char *hex)
{
	struct stats_binary found = {};
	char notes[MAX_NOTES_SIZE];
	Elf64_Phdr segment;
	ssize_t size;

	for (int n = 0; elf_segment(elf, n, &segment); n++) {
		if (segment.p_type != PT_NOTE)
			continue;
		size = pread(elf->fd, notes,
			     MIN(segment.p_filesz, sizeof(notes)),
			     segment.p_offset);
		segment.p_filesz = MAX(size, 0);
		build_id_find(&found, &segment, notes);
	}
	build_id_spell(&found, hex);
}

static const char *trouble_with(const struct binary *binary, struct stat *st)
{
	char build_id[sizeof(binary->build_id)] = "";
	struct elf elf;
	bool same;

	if (stat(binary->path, st))
		return errno == ENOENT ? "is missing" : "cannot be read";
	if (!S_ISREG(st->st_mode))
		return "has changed";
	same = elf_open(&elf, binary->path);
	if (elf.fd < 0)
		return "cannot be read";
	if (same)
		read_build_id(&elf, build_id);
	close(elf.fd);
	if (*binary->build_id)
		same = !strcmp(build_id, binary->build_id);
	else if ((uint64_t)st->st_size != binary->file_size ||
		 stats_time(&st->st_mtim) != binary->modified)
		same = false;
	return same ? NULL : "has changed";
}

static FILE *scratch_file(void)
{
	FILE *file = fdopen(memfd_create("symbolizer", MFD_CLOEXEC), "w+");

	if (!file)
		die("cannot make a file for the symbolizer: %m");
	return file;
}

static bool run(char **argv, FILE *in, FILE *out)
{
	posix_spawn_file_actions_t files;
	int status = -1;
	pid_t pid;

	/* If it were ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, fileno(in), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, fileno(out), STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null",
					 O_WRONLY, 0);
	if (!posix_spawn(&pid, argv[0], &files, NULL, argv, environ))
		waitpid(pid, &status, 0);
	posix_spawn_file_actions_destroy(&files);
	return !status;
}

static bool ask(struct profile *profile, char *symbolizer,
		struct location **locations, size_t count)
{
	char *exe = text_format("--exe=%s", locations[0]->binary->path);
	char *argv[7] = { symbolizer, "-a", "-f", "-i", "-C", exe };
	FILE *in = scratch_file(), *out = scratch_file();
	char *answer = NULL;
	size_t size = 0;
	bool answered;

	for (size_t i = 0; i < count; i++)
		fprintf(in, "0x%" PRIx64 "\n", locations[i]->address);
	answered = !fseek(in, 0, SEEK_SET) && run(argv, in, out) &&
		   !fseek(out, 0, SEEK_SET) &&
		   getdelim(&answer, &size, '\0', out) > 0;
	if (answered)
		profile_take_names(profile, locations, count, answer);
	if (!strcmp(basename(symbolizer), "addr2line"))
		forget_guessed_names(locations, count);
	fclose(in);
	fclose(out);
	free(answer);
	free(exe);
	return answered;
}

#define compare(a, b) (((a) > (b)) - ((a) < (b)))

static int by_file(const struct question *a, const struct question *b)
{
	return compare(a->device, b->device) ?: compare(a->inode, b->inode);
}

static int by_file_and_address(const void *left, const void *right)
{
	const struct question *a = left, *b = right;

	return by_file(a, b) ?:
		       compare(a->location->address, b->location->address);
}

static size_t list_questions(struct profile *profile, bool can_ask,
			     struct question *questions)
{
	struct stat *files =
		zeroed_array(profile->binaries.count, sizeof(*files));
	size_t count = 0;

	for (uint32_t i = 0; i < profile->binaries.count; i++) {
		struct binary *binary = profile->binaries.entries[i];

		binary->trouble = trouble_with(binary, &files[i]);
		if (!binary->trouble && !can_ask)
			binary->trouble =
				"needs llvm-addr2line or addr2line in PATH";
	}
	for (uint32_t i = 0; i < profile->locations.count; i++) {
		struct location *location = profile->locations.entries[i];
		const struct stat *st;

		if (!location->binary || location->binary->trouble)
			continue;
		st = &files[set_index(location->binary)];
		questions[count++] =
			(struct question){ st->st_dev, st->st_ino, location };
	}
	free(files);
	qsort(questions, count, sizeof(*questions), by_file_and_address);
	return count;
}

/* A binary with no build id is known by its size and time. */
static char *names_file(const char *directory, const struct binary *binary)
{
	if (*binary->build_id)
		return text_format("%s/%s.names", directory, binary->build_id);
	return text_format("%s/%" PRIx64 "-%" PRIx64 ".names", directory,
			   binary->file_size, binary->modified);
}

static int by_address(const void *left, const void *right)
{
	return compare((*(struct location *const *)left)->address,
		       (*(struct location *const *)right)->address);
}

static size_t list_locations(const struct profile *profile,
			     const struct binary *binary,
			     struct location **list)
{
	size_t count = 0;

	for (uint32_t i = 0; i < profile->locations.count; i++) {
		list[count] = profile->locations.entries[i];
		count += list[count]->binary == binary;
	}
	qsort(list, count, sizeof(*list), by_address);
	return count;
}

static void recall_names(struct profile *profile, struct binary *binary,
			 struct location **list)
{
	char *path = names_file(profile->saved_names, binary), *text = NULL;
	FILE *file = fopen(path, "re");
	size_t size = 0;

	if (file && getdelim(&text, &size, '\0', file) > 0) {
		size_t count = list_locations(profile, binary, list);

		profile_take_names(profile, list, count, text);
		while (count--)
			if (list[count]->named)
				binary->trouble = NULL;
	}
	if (file)
		fclose(file);
	free(text);
	free(path);
}

/* The names are saved in the form in which addr2line gives them. */
static void save_names(FILE *file, struct location **list, size_t count)
{
	for (; count--; list++) {
		const struct line *line = (*list)->lines;

		if (!(*list)->named)
			continue;
		fprintf(file, "0x%" PRIx64 "\n", (*list)->address);
		for (; line < (*list)->lines + (*list)->nr_lines; line++)
			fprintf(file, "%s\n%s:%u\n", line->function,
				*line->file ? line->file : "??", line->number);
	}
}

void profile_save_names(struct profile *profile, const char *directory)
{
	struct location **list =
		zeroed_array(profile->locations.count, sizeof(*list));

	for (uint32_t i = 0; i < profile->binaries.count; i++) {
		const struct binary *binary = profile->binaries.entries[i];
		char *path = names_file(directory, binary);
		FILE *file = binary->trouble ? NULL : fopen(path, "we");

		if (file) {
			save_names(file, list,
				   list_locations(profile, binary, list));
			fclose(file);
		}
		free(path);
	}
	free(list);
}

void profile_symbolize(struct profile *profile)
{
	size_t count = profile->locations.count, n;
	struct question *questions = zeroed_array(count, sizeof(*questions));
	struct location **batch = zeroed_array(count, sizeof(*batch));
	char *symbolizer = find_symbolizer();

	count = list_questions(profile, symbolizer, questions);
	for (struct question *q = questions; count; q += n, count -= n) {
		for (n = 0; n < count && !by_file(q, q + n); n++)
			batch[n] = q[n].location;
		if (ask(profile, symbolizer, batch, n))
			continue;
		for (size_t i = 0; i < n; i++)
			batch[i]->binary->trouble = "made addr2line fail";
	}
	for (uint32_t i = 0;
	     profile->saved_names && i < profile->binaries.count; i++) {
		struct binary *binary = profile->binaries.entries[i];

		if (binary->trouble)
			recall_names(profile, binary, batch);
	}
	free(symbolizer);
	free(batch);
	free(questions);
	profile_finish(profile);
}
