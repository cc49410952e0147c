// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat: the options, and finding and reading the files. */
#include <ashlar/counters.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/commands.h"
#include "stat.h"
#include "../common/text.h"

/* Where there is no terminal to ask: wide enough for most source paths. */
#define DEFAULT_COLUMNS 120

static const char help[] =
	"Usage: ashlar stat [--json] [--watch] FILE|DIR\n"
	"Shows a counter file, the statistics of one process, or those of all\n"
	"processes that ran with ASHLAR_STATS=DIR, ranked by peak memory.\n"
	"\n"
	"      --json    exact figures, as one line of JSON\n"
	"      --watch   show it again every second, until interrupted\n"
	"  -h, --help    show this text\n";

struct mapped_file {
	void *bytes;
	size_t size;
	bool locked; /* by the process that is writing it */
};

/* Mapped, not read: a copy could tear a counter that is being added to. */
static int map_file(const char *path, struct mapped_file *file)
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

static void unmap_file(struct mapped_file *file)
{
	if (file->size)
		munmap(file->bytes, file->size);
}

static bool refuse(const char *path, int error)
{
	complain("%s: %s", path,
		 error == -EMEDIUMTYPE ?
			 "not an Ashlar counter or statistics file" :
			 ashlar_counters_strerror(-error));
	return false;
}

static int show_counters(const struct view *view,
			 const struct mapped_file *file)
{
	struct counter *counters;
	int count = counters_parse(&counters, file->bytes, file->size);

	if (count < 0)
		return count;
	(view->json ? json_counters : table_counters)(view, counters, count);
	free(counters);
	return 0;
}

static bool show_file(const struct view *view, const char *path)
{
	struct mapped_file file;
	struct process process;
	int error;

	error = map_file(path, &file);
	if (error)
		return refuse(path, error);
	error = process_parse(&process, file.bytes, file.size, file.locked);
	if (error == -EMEDIUMTYPE) {
		error = show_counters(view, &file);
	} else if (!error) {
		process.path = text_format("%s", path);
		(view->json ? json_process : table_process)(view, &process);
		process_free(&process);
	}
	unmap_file(&file);
	return !error || refuse(path, error);
}

/* Returns -EAGAIN for a file whose process has not got as far as filling it. */
static int load_process(struct process *process, const char *path)
{
	struct mapped_file file;
	int error = map_file(path, &file);

	if (error)
		return error;
	/* Pairs with the release in map_new_file(). */
	if (!file.size ||
	    (file.size <= sizeof(struct stats_file) &&
	     !__atomic_load_n((uint64_t *)file.bytes, __ATOMIC_ACQUIRE)))
		error = -EAGAIN;
	else
		error = process_parse(process, file.bytes, file.size,
				      file.locked);
	unmap_file(&file);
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
	return !fnmatch("*" STATS_SUFFIX, entry->d_name, 0);
}

/* One bad file does not hide the others. */
static bool show_directory(const struct view *view, const char *directory)
{
	const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
	struct process *processes;
	struct dirent **entries;
	bool all_read = true;
	size_t count = 0;
	int found;

	found = scandir(directory, &entries, is_stats_file, NULL);
	if (found < 0)
		return refuse(directory, -errno);
	processes = resize_array(NULL, found, sizeof(*processes));
	for (int i = 0; i < found; i++) {
		char *path = text_format("%s%s%s", directory, slash,
					 entries[i]->d_name);
		int error = load_process(&processes[count], path);

		if (error && error != -EAGAIN && error != -ENOENT)
			all_read = refuse(path, error);
		if (error)
			free(path);
		else
			processes[count++].path = path;
		free(entries[i]);
	}
	free(entries);

	qsort(processes, count, sizeof(*processes), by_peak);
	(view->json ? json_ranking : table_ranking)(view, processes, count);
	while (count)
		process_free(&processes[--count]);
	free(processes);
	return all_read;
}

static bool is_directory(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISDIR(st.st_mode);
}

static bool show(const struct view *view, const char *path)
{
	return (is_directory(path) ? show_directory : show_file)(view, path);
}

static struct winsize terminal_size(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	size.ws_col = size.ws_col ?: DEFAULT_COLUMNS;
	return size;
}

/* Draws over the last frame, and only as much as fits, so the top stays. */
static bool redraw(struct view view, const char *path)
{
	struct winsize size = terminal_size();
	int rows = size.ws_row ?: 24;
	char *frame, *rest;
	size_t len;
	bool shown;

	view.columns = size.ws_col;
	view.out = open_memstream(&frame, &len);
	if (!view.out)
		die("out of memory");
	shown = show(&view, path);
	if (fclose(view.out))
		die("out of memory");
	rest = frame;
	if (len) {
		fputs("\033[H", stdout);
		while (*rest) {
			size_t width = strcspn(rest, "\n");

			rows -= width ? (width - 1) / size.ws_col + 1 : 1;
			if (rows <= 0)
				break;
			printf("\033[K%.*s\n", (int)width, rest);
			rest += width + 1;
		}
		fputs("\033[J", stdout);
	}
	free(frame);
	return shown;
}

static int watch(const struct view *view, const char *path)
{
	bool in_place = !view->json && isatty(STDOUT_FILENO);

	for (;;) {
		bool shown = in_place ? redraw(*view, path) : show(view, path);

		if (!shown && !is_directory(path))
			return EXIT_TROUBLE;
		if (!in_place && !view->json)
			putchar('\n');
		if (fflush(stdout))
			return EXIT_TROUBLE;
		sleep(1);
	}
}

int stat_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "watch", no_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct view view = { .out = stdout, .columns = terminal_size().ws_col };
	bool watching = false;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			view.json = true;
			break;
		case 'w':
			watching = true;
			break;
		case 'h':
			fputs(help, stdout);
			return 0;
		default:
			die("try \"ashlar stat --help\"");
		}
	}
	if (argc - optind != 1)
		die("stat takes one file or directory; try \"ashlar stat --help\"");
	if (watching)
		return watch(&view, argv[optind]);
	return show(&view, argv[optind]) ? 0 : EXIT_TROUBLE;
}
