// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Writing the record of a build as it runs, and keeping its directory small.
 *
 * The OOM killer may end the watcher too. So large processes are recorded as they
 * grow, and not only at their end, and all is flushed several times a second.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "../common/text.h"
#include "internal.h"

#define MIB (1 << 20)

/* In ns. The total is recorded at most this often, and less so in a long build. */
#define TOTAL_PERIOD(now) MAX(UINT64_C(10000000), (now) / 4096)
#define FLUSH_PERIOD 250000000

/* A live process is recorded again when it has grown to this. */
#define NEXT_SIZE(peak) ((peak) + (peak) / 4 + 4 * MIB)

/* Commands are whole until the record is large, and then lose their middle. */
#define LARGE_RECORD (16 * MIB)
#define LONG_TEXT (64 << 10)
#define SHORT_TEXT 384

/* Of the processes that used under this much CPU time, only some keep their files. */
#define BRIEF_CPU 1000000000
#define BRIEF_FILES 128

/* An entry that may have to be written once more. */
struct kept_entry {
	struct entry_process *entry;
	size_t size;
};

struct recorder {
	struct watch_observer observer;
	const char *directory;
	char *path;
	FILE *out;
	uint64_t written, flushed_at, nr_processes, oom_kills;
	uint64_t reaped_cpu; /* of our children before the build */

	struct entry_total
		total; /* the most since the last one, and that one's time */
	struct entry_peak *worst;
	size_t worst_size;
	bool worst_is_written;

	struct kept_entry largest;
	struct kept_entry brief[BRIEF_FILES];
};

static void put_entry(struct recorder *r, enum entry_kind kind,
		      const void *body, size_t size)
{
	struct entry_header header = { kind, size };

	/* After a gap, nothing could be read. */
	if (ferror(r->out))
		return;
	fwrite(&header, sizeof(header), 1, r->out);
	fwrite(body, 1, size, r->out);
	r->written += sizeof(header) + size;
}

/* Compilers are given their input last, so the middle is what goes. */
static void put_command(FILE *out, const char *directory, char **command,
			size_t room)
{
	size_t left = 0, used = 0;
	bool has_gap = false;

	fprintf(out, "%s%c", directory, '\0');
	for (char **word = command; *word; word++)
		left += strlen(*word) + 1;
	for (char **word = command; *word; word++) {
		size_t size = strlen(*word) + 1;

		if (word == command || used + left <= room ||
		    (!has_gap && used + size <= room / 2)) {
			fprintf(out, "%.*s%c", (int)room, *word, '\0');
			used += size;
		} else if (!has_gap) {
			fprintf(out, "...%c", '\0');
			has_gap = true;
		}
		left -= size;
	}
}

static enum entry_obstacle obstacle_of(const struct watched *process)
{
	if (process->inside.error)
		return OBSTACLE_NO_FILE;
	if (process->inside.present &&
	    process->recorded.obstacle != OBSTACLE_OWN_MALLOC)
		return OBSTACLE_SMALL_HEAP;
	return process->recorded.obstacle;
}

static struct kept_entry make_entry(const struct recorder *r,
				    const struct watched *process,
				    uint64_t ended)
{
	static const uint8_t states[] = {
		[WATCH_RUNNING] = ENTRY_RUNNING,
		[WATCH_EXITED] = ENTRY_EXITED,
		[WATCH_KILLED] = ENTRY_KILLED,
		[WATCH_EXECUTED] = ENTRY_EXECUTED,
		[WATCH_UNKNOWN] = ENTRY_UNKNOWN,
	};
	struct entry_process entry = {
		.id = process->id,
		.job_id = process->job_id,
		.pid = process->pid,
		.parent = process->parent_pid,
		.started = process->started,
		.ended = MAX(ended, process->started),
		.peak_rss = process->peak_rss,
		.rss = process->rss,
		.doubt = process->doubt,
		.peak_memory = process->peak_memory,
		.job_peak = process->job_peak,
		.cpu = process->cpu,
		.file_pid = process->inside.pid,
		.file_number = process->inside.file,
		.status = process->status,
		.state = states[process->end],
		.obstacle = obstacle_of(process),
		.error = process->inside.error,
		.is_driver = process->recorded.is_driver,
	};
	struct kept_entry kept;
	char *bytes;
	FILE *out = text_stream(&bytes, &kept.size);

	fwrite(&entry, sizeof(entry), 1, out);
	fprintf(out, "%.*s%c", LONG_TEXT, process->job ?: "", '\0');
	put_command(out, process->directory, process->command,
		    r->written < LARGE_RECORD ? LONG_TEXT : SHORT_TEXT);
	text_stream_close(out);
	kept.entry = (struct entry_process *)bytes;
	return kept;
}

static char *file_of(const struct recorder *r,
		     const struct entry_process *entry)
{
	return text_format("%s/%s", r->directory, stats_name_of(entry).text);
}

/* A static program may have a release of Ashlar inside that sends no notes. */
static void find_unannounced_file(const struct recorder *r,
				  struct entry_process *entry)
{
	char *path;

	entry->file_number = 0;
	path = file_of(r, entry);
	if (access(path, F_OK))
		entry->file_number = -1;
	free(path);
}

static void remove_file(struct recorder *r, struct entry_process *entry)
{
	char *path = file_of(r, entry);

	unlink(path);
	free(path);
	entry->file_number = -1;
	entry->obstacle = OBSTACLE_PRUNED;
}

/* Whoever was killed keeps its file before all others. */
static uint64_t worth_of(const struct kept_entry *kept)
{
	if (!kept->entry)
		return 0;
	return kept->entry->peak_rss + 1 +
	       (kept->entry->state == ENTRY_KILLED ? 1ULL << 60 : 0);
}

static void keep_copy(struct kept_entry *place, const struct kept_entry *kept)
{
	place->entry = memcpy(resize_array(place->entry, kept->size, 1),
			      kept->entry, kept->size);
	place->size = kept->size;
}

static void prune(struct recorder *r, struct kept_entry *kept)
{
	struct kept_entry *least = r->brief;

	for (size_t i = 1; i < BRIEF_FILES; i++)
		if (worth_of(&r->brief[i]) < worth_of(least))
			least = &r->brief[i];
	if (worth_of(kept) <= worth_of(least)) {
		remove_file(r, kept->entry);
		return;
	}
	if (least->entry) {
		remove_file(r, least->entry);
		put_entry(r, ENTRY_PROCESS, least->entry, least->size);
	}
	keep_copy(least, kept);
}

static void on_started(struct watch_observer *self, struct watched *process)
{
	(void)self;
	if (process->parent && !process->parent->job && !process->forked)
		process->parent->recorded.is_driver = true;
}

static void start_worst(struct recorder *r, uint64_t time, uint64_t bytes,
			size_t count)
{
	r->worst_size = sizeof(*r->worst) + count * sizeof(struct entry_share);
	r->worst = resize_array(r->worst, r->worst_size, 1);
	*r->worst = (struct entry_peak){ .time = time, .bytes = bytes };
	r->worst_is_written = false;
	r->total.bytes = bytes;
}

static void on_ended(struct watch_observer *self, struct watched *process)
{
	struct recorder *r = (struct recorder *)self;
	struct kept_entry kept;

	if (process->is_prelude && !process->recorded.has_waited &&
	    !process->recorded.peak_rss && process->inside.file < 0)
		return;
	/* Its notes may tell of more than any round has seen. */
	if (process->peak_memory > r->worst->bytes) {
		start_worst(r, process->ended, process->peak_memory, 1);
		r->worst->shares[0] =
			(struct entry_share){ process->id,
					      .bytes = process->peak_memory };
	}
	kept = make_entry(r, process, process->ended);
	if (!process->inside.present && !process->forked)
		find_unannounced_file(r, kept.entry);
	if (kept.entry->file_number >= 0 && process->cpu < BRIEF_CPU &&
	    process->end != WATCH_RUNNING)
		prune(r, &kept);
	put_entry(r, ENTRY_PROCESS, kept.entry, kept.size);
	if (!r->largest.entry || process->peak_rss > r->largest.entry->peak_rss)
		keep_copy(&r->largest, &kept);
	r->nr_processes++;
	free(kept.entry);
}

static void on_waited(struct watch_observer *self, struct watched *process,
		      uint64_t from, uint64_t to)
{
	struct entry_wait wait = { process->id, process->job_id, from, to };

	process->recorded.has_waited = true;
	put_entry((struct recorder *)self, ENTRY_WAIT, &wait, sizeof(wait));
}

static void note_worst(struct recorder *r, const struct watch *watch)
{
	size_t most = (RECORD_MAX_ENTRY - sizeof(*r->worst)) /
		      sizeof(struct entry_share);
	size_t count = MIN(watch->count, most);

	start_worst(r, watch->now, watch->total, count);
	for (size_t i = 0; i < count; i++)
		r->worst->shares[i] = (struct entry_share){
			.id = watch->processes[i]->id,
			.bytes = watch->processes[i]->memory,
		};
}

static void record_growth(struct recorder *r, struct watched *process,
			  uint64_t now)
{
	struct kept_entry kept;

	if (process->end != WATCH_RUNNING ||
	    process->peak_rss < NEXT_SIZE(process->recorded.peak_rss))
		return;
	if (!process->recorded.obstacle && process->inside.file < 0)
		process->recorded.obstacle =
			find_obstacle(process, r->directory);
	process->recorded.peak_rss = process->peak_rss;
	kept = make_entry(r, process, now);
	put_entry(r, ENTRY_PROCESS, kept.entry, kept.size);
	free(kept.entry);
}

static void put_total(struct recorder *r, uint64_t now)
{
	r->total.time = now;
	put_entry(r, ENTRY_TOTAL, &r->total, sizeof(r->total));
	r->total.bytes = 0;
}

static void flush(struct recorder *r, uint64_t now)
{
	if (!r->worst_is_written)
		put_entry(r, ENTRY_PEAK, r->worst, r->worst_size);
	r->worst_is_written = true;
	r->flushed_at = now;
	fflush(r->out);
}

static void on_round(struct watch_observer *self, struct watch *watch)
{
	struct recorder *r = (struct recorder *)self;

	if (watch->total > r->worst->bytes)
		note_worst(r, watch);
	r->total.bytes = MAX(r->total.bytes, watch->total);
	if (watch->now >= r->total.time + TOTAL_PERIOD(watch->now))
		put_total(r, watch->now);
	for (size_t i = 0; i < watch->count; i++)
		record_growth(r, watch->processes[i], watch->now);
	if (watch->oom_kills > r->oom_kills) {
		struct entry_oom_kill kill = { watch->now, watch->oom_kills };

		r->oom_kills = watch->oom_kills;
		put_entry(r, ENTRY_OOM_KILL, &kill, sizeof(kill));
	}
	if (watch->now >= r->flushed_at + FLUSH_PERIOD)
		flush(r, watch->now);
}

static uint64_t cpu_of(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000ULL +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000ULL;
}

/* Its lock tells a reader that the build is still running. */
static void create_record(struct recorder *r)
{
	struct flock lock = { .l_type = F_WRLCK };

	for (int n = latest_record(r->directory) + 1; !r->out; n++) {
		free(r->path);
		r->path = text_format("%s/%d" RECORD_SUFFIX, r->directory, n);
		r->out = fopen(r->path, "wxe");
		if (!r->out && errno != EEXIST)
			die("cannot create %s: %m", r->path);
	}
	fcntl(fileno(r->out), F_OFD_SETLK, &lock);
}

struct recorder *recorder_start(struct watch *watch, const char *directory,
				char **command)
{
	struct recorder *r = zeroed_array(1, sizeof(*r));
	struct record_header header = { .version = RECORD_VERSION };
	char *here = getcwd(NULL, 0), *text;
	struct room room = watch_room();
	struct timespec now;
	size_t size;
	FILE *out = text_stream(&text, &size);

	r->observer = (struct watch_observer){ on_started, on_ended, on_round,
					       .waited = on_waited };
	r->directory = directory;
	r->worst_size = sizeof(*r->worst);
	r->worst = zeroed_array(1, r->worst_size);
	r->reaped_cpu = cpu_of(RUSAGE_CHILDREN);
	create_record(r);

	clock_gettime(CLOCK_REALTIME, &now);
	memcpy(header.magic, RECORD_MAGIC, sizeof(header.magic));
	header.started = stats_time(&now);
	header.room = room.bytes;
	header.room_is_cgroups = room.of_cgroup;
	fwrite(&header, sizeof(header), 1, r->out);
	put_command(out, here ?: "", command, LONG_TEXT);
	text_stream_close(out);
	put_entry(r, ENTRY_COMMAND, text, size);
	/* Or the child would write it once more, if it cannot run the command. */
	fflush(r->out);
	free(text);
	free(here);
	watch->needs_peaks = true;
	watch_observe(watch, &r->observer);
	return r;
}

/* If our largest process may have grown to the kernel's largest peak, it is that one. */
static void correct_largest(struct recorder *r, uint64_t largest_rss)
{
	struct entry_process *entry = r->largest.entry;

	if (!entry || entry->state == ENTRY_RUNNING ||
	    largest_rss < entry->peak_rss)
		return;
	if (largest_rss - entry->peak_rss > 4 * entry->doubt + 2 * MIB &&
	    r->nr_processes > 1)
		return;
	entry->peak_rss = largest_rss;
	entry->doubt = 0;
	put_entry(r, ENTRY_PROCESS, entry, r->largest.size);
}

char *recorder_finish(struct recorder *r, const struct watch *watch)
{
	struct entry_end end = {
		.time = watch->now,
		.largest_rss = watch->largest_reaped,
		.build_cpu = cpu_of(RUSAGE_CHILDREN) - r->reaped_cpu,
		.watcher_cpu = cpu_of(RUSAGE_SELF),
		.nr_processes = r->nr_processes,
	};
	char *path = r->path;

	correct_largest(r, end.largest_rss);
	put_total(r, watch->now);
	flush(r, watch->now);
	put_entry(r, ENTRY_END, &end, sizeof(end));
	if (fclose(r->out))
		complain("cannot write %s: %m", path);
	for (size_t i = 0; i < BRIEF_FILES; i++)
		free(r->brief[i].entry);
	free(r->largest.entry);
	free(r->worst);
	free(r);
	return path;
}
