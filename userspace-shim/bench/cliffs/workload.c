// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Runs the workload that its arguments describe; --help lists the words. The
 * same words make the same requests. Nothing else here uses the heap, and the
 * table of blocks is left out of the memory that is printed.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

#include "status.h"
#include "workload.h"

/* One thread's part of a phase. */
struct share {
	const struct phase *phase;
	pthread_barrier_t *barrier;
	size_t first_round, end_round;
	void **blocks;
	size_t count, churn;
	uint64_t random;
	pthread_t thread;
} __attribute__((__aligned__(128)));

static struct phase phases[MAX_PHASES];
static pthread_barrier_t barriers[MAX_PHASES];
static struct share shares[MAX_THREADS];
static void **table;
static long table_kib;

static size_t bytes_of(struct amount amount, size_t size)
{
	if (!amount.percent)
		return amount.value;
	return amount.value == 100 ? size : howmany(size * amount.value, 100);
}

static void *granted(void *block, size_t size)
{
	if (!block)
		errx(1, "out of memory for a block of %zu bytes", size);
	return block;
}

static void touch(const struct phase *p, char *start, size_t size)
{
	size_t length = MIN(size, bytes_of(p->touch, size));

	if (p->at == AT_TAIL)
		start += size - length;
	if (!p->stride)
		memset(start, 1, length);
	else
		for (size_t i = 0; i < length; i += p->stride)
			start[i] = 1;
}

static void *resize(const struct phase *p, char *block, size_t old, size_t size)
{
	block = granted(realloc(block, size), size);
	if (size > old)
		touch(p, block + old, size - old);
	return block;
}

static size_t draw_size(const struct phase *p, uint64_t *random, size_t round)
{
	return p->sizes[random_below(random, NR_SIZES)] + p->creep * round;
}

/* Takes @count blocks to their sizes by realloc(), a step each in turn. */
static void grow(struct share *s, void **blocks, size_t count, size_t round)
{
	const struct phase *p = s->phase;
	uint64_t start = s->random;
	size_t old = p->from, next;
	bool more = true;

	for (size_t i = 0; i < count; i++)
		blocks[i] = resize(p, NULL, 0, old);
	for (; more; old = next) {
		next = old + bytes_of(p->step, old);
		more = false;
		/* Each pass draws the same final sizes. */
		s->random = start;
		for (size_t i = 0; i < count; i++) {
			size_t size = draw_size(p, &s->random, round);

			if (size > old || old == p->from)
				blocks[i] = resize(p, blocks[i], old,
						   MIN(size, next));
			more |= size > next;
		}
	}
}

static inline void make_block(struct share *s, void **slot, size_t round)
{
	const struct phase *p = s->phase;
	void *block = NULL;
	size_t size;

	if (p->call == CALL_REALLOC) {
		grow(s, slot, 1, round);
		return;
	}
	size = draw_size(p, &s->random, round);
	if (p->call == CALL_MALLOC)
		block = malloc(size);
	else if (p->call == CALL_CALLOC)
		block = calloc(1, size);
	else if (posix_memalign(&block, p->align, size))
		block = NULL;
	*slot = granted(block, size);
	touch(p, block, size);
}

static void build(struct share *s, size_t round)
{
	const struct phase *p = s->phase;

	if (p->call == CALL_REALLOC && p->grow == GROW_TOGETHER)
		grow(s, s->blocks, s->count, round);
	else
		for (size_t i = 0; i < s->count; i++)
			make_block(s, &s->blocks[i], round);
	for (size_t i = 0; s->count && i < s->churn; i++) {
		void **slot = &s->blocks[random_below(&s->random, s->count)];

		free(*slot);
		make_block(s, slot, round);
	}
	if (p->pin && !round)
		touch(p, granted(malloc(p->pin), p->pin), p->pin);
}

static inline void drop(struct share *s, void *block)
{
	if (!s->phase->keep || random_below(&s->random, s->phase->keep))
		free(block);
}

static void drop_alternate_stripes(struct share *s, size_t first)
{
	size_t width = s->phase->stripe;

	for (size_t at = first * width; at < s->count; at += 2 * width)
		for (size_t i = at; i < MIN(at + width, s->count); i++)
			drop(s, s->blocks[i]);
}

static void release(struct share *s)
{
	switch (s->phase->free) {
	case FREE_SAME:
		for (size_t i = 0; i < s->count; i++)
			drop(s, s->blocks[i]);
		break;
	case FREE_REVERSE:
		for (size_t i = s->count; i; i--)
			drop(s, s->blocks[i - 1]);
		break;
	case FREE_RANDOM:
		for (size_t left = s->count; left; left--) {
			void **slot =
				&s->blocks[random_below(&s->random, left)];

			drop(s, *slot);
			*slot = s->blocks[left - 1];
		}
		break;
	case FREE_STRIPES:
		drop_alternate_stripes(s, 0);
		drop_alternate_stripes(s, 1);
		break;
	case FREE_HALF:
		drop_alternate_stripes(s, 0);
		break;
	}
}

static int (*mallctl)(const char *name, void *old, size_t *old_size, void *new,
		      size_t size);
static void (*mi_collect)(bool force);

/* jemalloc and mimalloc have no malloc_trim(), so they get their own calls. */
static void trim(void)
{
	if (mallctl) {
		mallctl("thread.tcache.flush", NULL, NULL, NULL, 0);
		mallctl("arena.4096.purge", NULL, NULL, NULL,
			0); /* all arenas */
	} else if (mi_collect) {
		mi_collect(true);
	} else {
		malloc_trim(0);
	}
}

static void sleep_ms(size_t ms)
{
	nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
}

static void *take_scratch(const struct phase *p)
{
	size_t length = MIN(p->scratch, bytes_of(p->scratch_touch, p->scratch));

	return memset(granted(malloc(p->scratch), p->scratch), 1, length);
}

/*
 * Builds one range of shares and releases another, in each round. Threads meet
 * at the top of their first round, so that the peak is not up to the scheduler.
 */
static void run_rounds(const struct share *s, struct share *built,
		       size_t nr_built, struct share *freed, size_t nr_freed)
{
	const struct phase *p = s->phase;

	for (size_t round = s->first_round; round < s->end_round; round++) {
		void *scratch = p->scratch && nr_built ? take_scratch(p) : NULL;

		for (size_t i = 0; i < nr_built; i++)
			build(&built[i], round);
		if (p->threads && (p->handoff || round == s->first_round))
			pthread_barrier_wait(s->barrier);
		for (size_t i = 0; i < nr_freed; i++)
			release(&freed[i]);
		if (scratch)
			free(scratch);
		if (p->trim == TRIM_ROUNDS && nr_freed)
			trim();
		if (p->handoff)
			pthread_barrier_wait(s->barrier);
		if (p->pause)
			sleep_ms(p->pause);
	}
}

static void *work(void *share)
{
	struct share *s = share, *freed = s;
	const struct phase *p = s->phase;

	if (p->handoff == HANDOFF_RING)
		freed = &shares[(s - shares + 1) % p->threads];
	run_rounds(s, s, p->handoff != HANDOFF_FROM_MAIN, freed,
		   p->handoff != HANDOFF_TO_MAIN);
	if (p->life == LIFE_PARKED) {
		pthread_barrier_wait(s->barrier);
		for (;;)
			pause();
	}
	return NULL;
}

static void run_threads(const struct phase *p, size_t first_round,
			size_t end_round)
{
	for (struct share *s = shares; s < shares + p->threads; s++) {
		int error;

		s->first_round = first_round;
		s->end_round = end_round;
		error = pthread_create(&s->thread, NULL, work, s);
		if (error)
			errx(1, "cannot start a thread: %s", strerror(error));
	}
	run_rounds(&(struct share){ .phase = p,
				    .barrier = shares->barrier,
				    .first_round = first_round,
				    .end_round = p->handoff ? end_round :
							      first_round + 1 },
		   shares, p->handoff == HANDOFF_FROM_MAIN ? p->threads : 0,
		   shares, p->handoff == HANDOFF_TO_MAIN ? p->threads : 0);
	if (p->life == LIFE_PARKED)
		pthread_barrier_wait(shares->barrier);
	else
		for (size_t i = 0; i < p->threads; i++)
			pthread_join(shares[i].thread, NULL);
}

/* Pointers between shares, so that two threads never write one cache line. */
#define GAP 16

static void run_phase(size_t index)
{
	const struct phase *p = &phases[index];
	size_t n = p->threads ?: 1;

	for (size_t i = 0; i < n; i++) {
		size_t first = p->blocks * i / n;

		shares[i] = (struct share){
			.phase = p,
			.barrier = &barriers[index],
			.end_round = p->rounds,
			.blocks = table + first + i * GAP,
			.count = p->blocks * (i + 1) / n - first,
			.churn = p->churn / n,
			.random = (index * MAX_THREADS + i + 1) *
				  0x9e3779b97f4a7c15,
		};
	}
	pthread_barrier_init(&barriers[index], NULL, p->threads + 1);
	if (!p->threads)
		run_rounds(shares, shares, 1, shares, 1);
	else if (p->life != LIFE_ROUND)
		run_threads(p, 0, p->rounds);
	else
		for (size_t round = 0; round < p->rounds; round++)
			run_threads(p, round, round + 1);

	if (p->trim) {
		trim();
		print_kib(STDOUT_FILENO, "trimmed",
			  status_kib("RssAnon:") - table_kib);
	}
	if (p->idle) {
		puts("sleeping");
		sleep_ms(p->idle * 1000);
		print_kib(STDOUT_FILENO, "idle",
			  status_kib("RssAnon:") - table_kib);
	}
}

int main(int argc, char **argv)
{
	size_t nr_phases = parse_words(argv + !!argc, phases), bytes = 1;
	Dl_info owner;

	setvbuf(stdout, NULL, _IONBF, 0);
	if (dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner))
		printf("malloc: %s\n", owner.dli_fname);
	for (size_t i = 0; i < nr_phases; i++) {
		size_t slots = phases[i].blocks + phases[i].threads * GAP;

		bytes = MAX(bytes, slots * sizeof(*table));
		if (phases[i].trim) {
			mallctl = dlsym(RTLD_DEFAULT, "mallctl");
			mi_collect = dlsym(RTLD_DEFAULT, "mi_collect");
		}
	}
	table = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (table == MAP_FAILED)
		err(1, "cannot map the table of blocks");
	table_kib = bytes / 1024;

	for (size_t i = 0; i < nr_phases; i++)
		run_phase(i);
	print_kib(STDOUT_FILENO, "peak", status_kib("VmHWM:") - table_kib);
	print_kib(STDOUT_FILENO, "lazy", lazy_kib());
	return 0;
}
