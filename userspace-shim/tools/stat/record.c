// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reading the record of a build. It may hold anything, and may still be growing. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/job.h"
#include "../common/text.h"
#include "build.h"

/* The OOM killer's count is read at the kill or at the victim's end, which are this near. */
#define OOM_SLACK 2000000000

/* Some 146 years. Times below this can be added. */
#define MAX_TIME (UINT64_C(1) << 62)

/* Doubles an array whenever its count reaches a power of two. */
static void *make_room(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array :
				     resize_array(array, 2 * count + 1, size);
}

#define append(array, count, from)                            \
	((array) = make_room(array, count, sizeof(*(array))), \
	 memcpy(&(array)[(count)++], from, sizeof(*(array))))

/* @size bytes of @text must hold at least so many @words, each with its NUL. */
static bool has_words(const char *text, size_t size, size_t words)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += !text[i];
	return count >= words && !text[size - 1];
}

static void take_command(char **directory, char ***command, const char *text,
			 size_t size)
{
	size_t skipped = strlen(text) + 1;

	*directory = copy_of(text, size);
	*command = job_split(*directory + skipped, size - skipped);
}

static int add_process(struct ranking *ranking, const char *body, size_t size)
{
	const char *text = body + sizeof(struct entry_process);
	struct process process = { .is_watched = true };
	size_t skipped;

	size -= sizeof(process.seen);
	if (!has_words(text, size, 3))
		return -EBADMSG;
	memcpy(&process.seen, body, sizeof(process.seen));
	if (process.seen.started > process.seen.ended ||
	    process.seen.ended > MAX_TIME)
		return -EBADMSG;
	process.order = ranking->build->nr_entries++;
	process.job = *text ? text_format("%s", text) : NULL;
	skipped = strlen(text) + 1;
	take_command(&process.directory, &process.command, text + skipped,
		     size - skipped);
	append(ranking->processes, ranking->count, &process);
	ranking->build->end.time =
		MAX(ranking->build->end.time, process.seen.ended);
	return 0;
}

static int by_id_and_order(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	if (a->seen.id != b->seen.id)
		return a->seen.id < b->seen.id ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

static int by_id(const void *id, const void *process)
{
	uint32_t a = *(const uint32_t *)id;
	uint32_t b = ((const struct process *)process)->seen.id;

	return (a > b) - (a < b);
}

static void drop_replaced(struct ranking *ranking)
{
	struct process *list = ranking->processes;
	const struct build *build = ranking->build;
	size_t kept = 0;

	qsort(list, ranking->count, sizeof(*list), by_id_and_order);
	for (size_t i = 0; i < ranking->count; i++) {
		list[i].at_worst = 0;
		if (i + 1 < ranking->count &&
		    list[i].seen.id == list[i + 1].seen.id)
			process_free(&list[i]);
		else
			list[kept++] = list[i];
	}
	ranking->count = kept;
	for (size_t i = 0; i < build->nr_shares; i++) {
		const struct entry_share *share = &build->worst->shares[i];
		struct process *process =
			bsearch(&share->id, list, kept, sizeof(*list), by_id);

		if (process)
			process->at_worst = share->bytes;
	}
}

static bool is_telling(const struct process *process)
{
	return process->at_worst || process->seen.state == ENTRY_RUNNING ||
	       (process->seen.state == ENTRY_KILLED &&
		process->seen.status == SIGKILL);
}

static int most_telling_first(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	if (is_telling(a) != is_telling(b))
		return is_telling(b) - is_telling(a);
	return (a->seen.peak_rss < b->seen.peak_rss) -
	       (a->seen.peak_rss > b->seen.peak_rss);
}

static void keep_most_telling(struct ranking *ranking, size_t most)
{
	drop_replaced(ranking);
	qsort(ranking->processes, ranking->count, sizeof(struct process),
	      most_telling_first);
	ranking->build->is_abridged |= ranking->count > most;
	while (ranking->count > most)
		process_free(&ranking->processes[--ranking->count]);
}

static int add_entry(struct ranking *ranking, uint32_t kind, const char *body,
		     size_t size)
{
	static const size_t least[] = {
		[ENTRY_COMMAND] = 1,
		[ENTRY_PROCESS] = sizeof(struct entry_process) + 1,
		[ENTRY_TOTAL] = sizeof(struct entry_total),
		[ENTRY_PEAK] = sizeof(struct entry_peak),
		[ENTRY_WAIT] = sizeof(struct entry_wait),
		[ENTRY_OOM_KILL] = sizeof(struct entry_oom_kill),
		[ENTRY_END] = sizeof(struct entry_end),
	};
	struct build *build = ranking->build;

	if (kind <= ENTRY_END && size < least[kind])
		return -EBADMSG;
	switch (kind) {
	case ENTRY_COMMAND:
		if (build->command || !has_words(body, size, 2))
			return -EBADMSG;
		take_command(&build->directory, &build->command, body, size);
		break;
	case ENTRY_PROCESS:
		return add_process(ranking, body, size);
	case ENTRY_TOTAL:
		append(build->totals, build->nr_totals, body);
		build->end.time = MAX(build->end.time,
				      build->totals[build->nr_totals - 1].time);
		break;
	case ENTRY_PEAK:
		free(build->worst);
		build->worst = copy_of(body, size);
		build->nr_shares =
			(size - least[kind]) / sizeof(struct entry_share);
		break;
	case ENTRY_WAIT:
		append(build->waits, build->nr_waits, body);
		break;
	case ENTRY_OOM_KILL:
		append(build->oom_kills, build->nr_oom_kills, body);
		break;
	case ENTRY_END:
		memcpy(&build->end, body, sizeof(build->end));
		build->is_finished = true;
	}
	return 0;
}

static bool may_be_victim(const struct process *process, uint64_t time)
{
	const struct entry_process *seen = &process->seen;

	return !process->met_oom_killer &&
	       MAX(seen->ended, time) - MIN(seen->ended, time) <= OOM_SLACK &&
	       (seen->state == ENTRY_UNKNOWN ||
		(seen->state == ENTRY_KILLED && seen->status == SIGKILL));
}

/* One that SIGKILL is known to have ended comes first, and then the largest. */
static bool mark_victim(struct ranking *ranking, uint64_t time)
{
	struct process *victim = NULL, *p = ranking->processes;

	for (; p < ranking->processes + ranking->count; p++)
		if (may_be_victim(p, time) &&
		    (!victim || p->seen.state < victim->seen.state ||
		     (p->seen.state == victim->seen.state &&
		      p->seen.peak_memory > victim->seen.peak_memory)))
			victim = p;
	if (victim)
		victim->met_oom_killer = true;
	return victim;
}

static void mark_victims(struct ranking *ranking)
{
	const struct build *build = ranking->build;
	uint64_t count = 0;

	for (size_t i = 0; i < build->nr_oom_kills; i++) {
		while (count < build->oom_kills[i].count &&
		       mark_victim(ranking, build->oom_kills[i].time))
			count++;
		count = build->oom_kills[i].count;
	}
}

static int read_header(struct record_header *header, FILE *in)
{
	size_t size = fread(header, 1, sizeof(*header), in);

	if (memcmp(header->magic, RECORD_MAGIC,
		   MIN(size, sizeof(header->magic))))
		return -EMEDIUMTYPE;
	if (size < sizeof(*header))
		return -ENODATA;
	return header->version > RECORD_VERSION ? -EPROTONOSUPPORT : 0;
}

int record_parse(struct ranking *ranking, FILE *in, size_t most)
{
	char *body = resize_array(NULL, RECORD_MAX_ENTRY, 1);
	struct build *build = zeroed_array(1, sizeof(*build));
	struct entry_header entry;
	int error;

	*ranking = (struct ranking){
		.processes = resize_array(NULL, 1, sizeof(struct process)),
		.build = build,
	};
	build->worst = zeroed_array(1, sizeof(*build->worst));
	error = read_header(&build->header, in);
	/* An entry that is cut short is still being written, or never will be. */
	while (!error && fread(&entry, sizeof(entry), 1, in)) {
		if (entry.size > RECORD_MAX_ENTRY)
			error = -EBADMSG;
		else if (fread(body, 1, entry.size, in) == entry.size)
			error = add_entry(ranking, entry.kind, body,
					  entry.size);
		if (ranking->count / 2 >= most)
			keep_most_telling(ranking, most);
	}
	free(body);
	drop_replaced(ranking);
	mark_victims(ranking);
	build->end.nr_processes = MAX(build->end.nr_processes, ranking->count);
	return error ?: build->command ? 0 : -ENODATA;
}

void build_free(struct build *build)
{
	if (!build)
		return;
	free(build->directory);
	free(build->command);
	free(build->worst);
	free(build->totals);
	free(build->waits);
	free(build->oom_kills);
	free(build->jobs);
	free(build);
}
