// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The jobs of a build: which there were, which overlapped, and how many would fit. */
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../common/text.h"
#include "build.h"

#define compare(a, b) (((a) > (b)) - ((a) < (b)))

static int by_job(const void *left, const void *right)
{
	const struct process *a = *(void *const *)left,
			     *b = *(void *const *)right;

	return compare(a->seen.job_id, b->seen.job_id) ?: compare(a, b);
}

static void add_to_job(struct job *job, const struct process *process)
{
	const struct entry_process *seen = &process->seen;

	if (!job->largest)
		*job = (struct job){ process, seen->job_id,
				     .started = seen->started };
	job->started = MIN(job->started, seen->started);
	job->ended = MAX(job->ended, seen->ended);
	job->peak = MAX(job->peak, seen->job_peak);
	job->at_worst += process->at_worst;
	job->killed |= process->met_oom_killer ||
		       (seen->state == ENTRY_KILLED && seen->status == SIGKILL);
}

static int by_job_id(const void *id, const void *job)
{
	return compare(*(const uint32_t *)id, ((const struct job *)job)->id);
}

struct job *job_by_id(const struct build *build, uint32_t id)
{
	return bsearch(&id, build->jobs, build->nr_jobs, sizeof(struct job),
		       by_job_id);
}

/* The processes are ranked, so the first of each job is its largest. */
void jobs_collect(struct ranking *ranking)
{
	const struct process **list =
		zeroed_array(ranking->count, sizeof(*list));
	struct build *build = ranking->build;
	size_t count = 0;

	for (size_t i = 0; i < ranking->count; i++)
		if (ranking->processes[i].is_watched)
			list[count++] = &ranking->processes[i];
	qsort(list, count, sizeof(*list), by_job);
	build->jobs = zeroed_array(count, sizeof(*build->jobs));
	for (size_t i = 0; i < count; i++) {
		build->nr_jobs += !i || list[i]->seen.job_id !=
						list[i - 1]->seen.job_id;
		add_to_job(&build->jobs[build->nr_jobs - 1], list[i]);
	}
	free(list);
	for (size_t i = 0; i < build->nr_waits; i++) {
		const struct entry_wait *wait = &build->waits[i];
		struct job *job = job_by_id(build, wait->job_id);

		if (job && wait->from < wait->to) {
			job->waited += wait->to - wait->from;
			job->started = MIN(job->started, wait->from);
			job->ended = MAX(job->ended, wait->to);
		}
	}
}

static int larger_at_worst_first(const void *left, const void *right)
{
	const struct job *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(b->at_worst, a->at_worst) ?: compare(a->id, b->id);
}

const struct job **jobs_at_worst(const struct build *build, size_t *count)
{
	const struct job **jobs = zeroed_array(build->nr_jobs, sizeof(*jobs));

	*count = 0;
	for (size_t i = 0; i < build->nr_jobs; i++)
		if (build->jobs[i].at_worst)
			jobs[(*count)++] = &build->jobs[i];
	qsort(jobs, *count, sizeof(*jobs), larger_at_worst_first);
	return jobs;
}

static int larger_first(const void *left, const void *right)
{
	return compare(*(const uint64_t *)right, *(const uint64_t *)left);
}

/*
 * The largest jobs are taken to peak together, beside what make and its like held at
 * the worst moment. A job that was killed is taken to be as large as any.
 */
struct fit jobs_fit(const struct build *build)
{
	uint64_t *peaks = zeroed_array(build->nr_jobs, sizeof(*peaks)),
		 most = 0;
	struct fit fit = {};
	size_t count = 0;

	for (size_t i = 0; i < build->nr_jobs; i++) {
		const struct job *job = &build->jobs[i];

		if (job->largest->seen.is_driver) {
			fit.bytes += job->at_worst;
		} else {
			peaks[count++] = job->killed ? UINT64_MAX : job->peak;
			most = MAX(most, job->peak);
		}
	}
	qsort(peaks, count, sizeof(*peaks), larger_first);
	for (; fit.count < count; fit.count++) {
		uint64_t more = fit.bytes + MIN(peaks[fit.count], most);

		if (more > build->header.room)
			break;
		fit.bytes = more;
	}
	fit.all = fit.count == count && !build->is_abridged;
	free(peaks);
	return fit;
}

static int earlier_first(const void *left, const void *right)
{
	const struct job *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->started, b->started) ?: compare(a->id, b->id);
}

unsigned int jobs_assign_lanes(struct job **jobs, size_t count)
{
	uint64_t *free_from = zeroed_array(count, sizeof(*free_from));
	unsigned int nr_lanes = 0;

	qsort(jobs, count, sizeof(*jobs), earlier_first);
	for (size_t i = 0; i < count; i++) {
		unsigned int lane = 0;

		while (free_from[lane] > jobs[i]->started)
			lane++;
		jobs[i]->lane = lane;
		free_from[lane] = jobs[i]->ended;
		nr_lanes = MAX(nr_lanes, lane + 1);
	}
	free(free_from);
	return nr_lanes;
}
