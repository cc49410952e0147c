// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Programs that do little but call malloc and free, for "ashlar race" to time.
 * They write to every page that they allocate and read a block before they free
 * it, so that page faults and cache misses count as they would in real use.
 * Each prints how many blocks it allocated and, if it keeps a steady heap, the
 * bytes in that.
 */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define PAGE (4 * KIB)
#define MAX_THREADS 1024
#define MARK 0x5a

static size_t blocks, live_bytes;

static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

/* As LLVM asks: half are at most 64 bytes, and one in 12 is 1-8 KiB. */
static size_t mixed_size(uint64_t *state)
{
	static const uint16_t least[] = { 8,  8,  8,  8,  8,   8,
					  65, 65, 65, 65, 257, 1025 };
	static const uint16_t most[] = { 64,  64,  64,	64,  64,   64,
					 256, 256, 256, 256, 1024, 8192 };
	uint32_t r = next_random(state);
	unsigned int kind = (r >> 16) * 12 >> 16;

	return least[kind] +
	       ((r & 0xffff) * (most[kind] - least[kind] + 1) >> 16);
}

static void *checked(void *block)
{
	if (!block)
		errx(1, "out of memory");
	return block;
}

static char *get(size_t size)
{
	char *block = checked(malloc(size));

	for (size_t at = 0; at < size; at += PAGE)
		block[at] = MARK;
	block[size - 1] = MARK;
	return block;
}

static void put(char *block)
{
	if (block && *block != MARK)
		errx(1, "a block was overwritten");
	free(block);
}

static void put_all(char **slots, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(slots[i]);
}

static void run_threads(size_t count, void *(*body)(void *))
{
	pthread_t threads[MAX_THREADS];

	for (size_t i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, body, (void *)i))
			errx(1, "cannot create a thread");
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* Replaces random ones of @count blocks, @steps times. */
static void churn(char **slots, size_t count, size_t steps, uint64_t *state)
{
	while (steps--) {
		char **slot =
			&slots[(uint64_t)next_random(state) * count >> 32];

		put(*slot);
		*slot = get(mixed_size(state));
	}
}

/* One size at a time, each block freed at once. */
static void pairs(void)
{
	for (size_t size = 16; size <= 512; size *= 2)
		for (int i = 0; i < 3000000; i++, blocks++)
			put(get(size));
}

/* Most blocks die young, some last a phase, and a few the whole run. */
static void mixed(void)
{
	static char *young[256], *phase[8192], *old[65536];
	uint64_t state = 1;

	for (int i = 0; i < 40; i++) {
		for (int j = 0; j < 1000; j++, blocks += 100) {
			churn(young, 256, 90, &state);
			churn(phase, 8192, 8, &state);
			churn(old, 65536, 2, &state);
		}
		put_all(phase, 8192);
		memset(phase, 0, sizeof(phase));
	}
	put_all(young, 256);
	put_all(old, 65536);
}

static size_t parameter[2];

#define QUEUE_DEPTH 16
#define BATCH 1000
#define BATCHES 1000

static struct pipeline {
	char *queue[QUEUE_DEPTH][BATCH];
	sem_t filled, emptied;
} pipes[MAX_THREADS / 2];
static size_t nr_pipes;

static void *hand_over(void *index)
{
	struct pipeline *pipe = &pipes[(size_t)index / 2];
	int is_consumer = (size_t)index % 2;
	uint64_t state = 1 + (size_t)index;

	for (size_t i = 0; i < BATCHES / nr_pipes; i++) {
		char **batch = pipe->queue[i % QUEUE_DEPTH];

		sem_wait(is_consumer ? &pipe->filled : &pipe->emptied);
		if (is_consumer)
			put_all(batch, BATCH);
		else
			for (int j = 0; j < BATCH; j++)
				batch[j] = get(mixed_size(&state));
		sem_post(is_consumer ? &pipe->emptied : &pipe->filled);
	}
	return NULL;
}

/* In each pair of threads, one allocates and the other frees. */
static void pipelines(void)
{
	nr_pipes = parameter[0] / 2 ?: 1;
	for (size_t i = 0; i < nr_pipes; i++) {
		sem_init(&pipes[i].filled, 0, 0);
		sem_init(&pipes[i].emptied, 0, QUEUE_DEPTH);
	}
	run_threads(2 * nr_pipes, hand_over);
	blocks = BATCHES / nr_pipes * nr_pipes * BATCH;
}

#define TASK_STEPS 2000

static struct task {
	char *results[32];
	uint64_t state;
} __attribute__((__aligned__(128))) tasks[4];

static void *run_task(void *index)
{
	struct task *task = &tasks[(size_t)index];
	char *scratch[256] = {};

	task->state += (size_t)index;
	churn(scratch, 256, TASK_STEPS - 32, &task->state);
	churn(task->results, 32, 32, &task->state);
	put_all(scratch, 256);
	return NULL;
}

/* Four threads at a time. Each leaves a few blocks for a later one to free. */
static void short_threads(void)
{
	for (int i = 0; i < 600; i++, blocks += 4 * TASK_STEPS)
		run_threads(4, run_task);
	for (int i = 0; i < 4; i++)
		put_all(tasks[i].results, 32);
}

#define HEIRS (parameter[0] ?: 4)
#define ESTATE 200000

static char *estate[ESTATE];
static uint32_t shuffled[ESTATE];
static size_t generation;

/* Frees a random share of the estate, and then replaces it. */
static void *inherit(void *index)
{
	size_t count = ESTATE / 2 / HEIRS;
	uint32_t *share = shuffled + (size_t)index * count;
	uint64_t state = generation * HEIRS + (size_t)index;

	for (size_t i = 0; i < count; i++)
		put(estate[share[i]]);
	for (size_t i = 0; i < count; i++)
		estate[share[i]] = get(mixed_size(&state));
	return NULL;
}

/* Long-lived blocks, freed in random order after their threads have exited. */
static void orphans(void)
{
	uint64_t state = 1;

	for (size_t i = 0; i < ESTATE; i++)
		shuffled[i] = i;
	for (; generation < 20; generation++, blocks += ESTATE / 2) {
		for (size_t i = 0; i < ESTATE / 2; i++) {
			size_t other = i + next_random(&state) % (ESTATE - i);
			uint32_t slot = shuffled[other];

			shuffled[other] = shuffled[i];
			shuffled[i] = slot;
		}
		run_threads(HEIRS, inherit);
	}
	put_all(estate, ESTATE);
}

/* Eight live blocks of 5-25 MiB, replaced at random. */
static void large(void)
{
	char *slots[8] = {};
	uint64_t state = 1;

	for (; blocks < 200; blocks++) {
		char **slot = &slots[next_random(&state) % 8];

		put(*slot);
		*slot = get(5 * MIB + next_random(&state) % (20 * MIB));
	}
	put_all(slots, 8);
}

struct vector {
	char *data;
	size_t size, goal;
};

/* Doubles as C does, by realloc, or as std::vector does, by copying. */
static void grow(struct vector *v, int by_realloc)
{
	size_t size = v->size ? 2 * v->size : 16;
	char *old = v->data;

	v->data = checked(by_realloc ? realloc(old, size) : malloc(size));
	if (old && !by_realloc) {
		memcpy(v->data, old, v->size);
		put(old);
	}
	memset(v->data + v->size, MARK, size - v->size);
	v->size = size;
}

/* Vectors grow side by side. Of those that reach a size, half go on. */
static void vectors(void)
{
	static struct vector all[256];
	uint64_t state = 1;

	for (; blocks < 3000000; blocks++) {
		unsigned int i = next_random(&state) % 256;
		struct vector *v = &all[i];

		if (v->size >= v->goal) {
			uint32_t r = next_random(&state) | 1 << 18;

			put(v->data);
			*v = (struct vector){ .goal = 64 << __builtin_ctz(r) };
		}
		grow(v, i & 1);
	}
	for (int i = 0; i < 256; i++)
		put(all[i].data);
}

/*
 * Builds a heap of so many thousand blocks, then sweeps over it replacing
 * blocks at random in a window. The window keeps the program's own cache misses
 * alike at any heap size, so that what grows is the allocator's.
 */
static void heap(void)
{
	size_t window = 1000, count = parameter[0] * window;
	char **slots = checked(calloc(count, sizeof(*slots)));
	uint64_t state = 1;

	live_bytes = count * sizeof(*slots);
	for (size_t i = 0; i < count; i++, blocks++) {
		size_t size = mixed_size(&state);

		slots[i] = get(size);
		live_bytes += size;
	}
	for (size_t i = 0; i < 3 * count; i += window, blocks += window)
		churn(slots + i % count, window, window, &state);
	put_all(slots, count);
	free(slots);
}

#define SHARED_STEPS 6400000

static pthread_barrier_t barrier;
static size_t steps_each;

static void *run_share(void *index)
{
	uint64_t state = (size_t)index;
	char *slots[1024] = {};

	churn(slots, 1024, steps_each, &state);
	pthread_barrier_wait(&barrier);
	put_all(slots, 1024);
	return NULL;
}

static void run_shares(size_t steps)
{
	steps_each = steps;
	pthread_barrier_init(&barrier, NULL, parameter[0]);
	run_threads(parameter[0], run_share);
	blocks = steps * parameter[0];
}

/* A fixed amount of work, shared among so many threads. */
static void threads(void)
{
	run_shares(SHARED_STEPS / parameter[0]);
}

/* So many threads with the same work each, so each starts up as often. */
static void crowd(void)
{
	run_shares(SHARED_STEPS / 4);
}

#define GROWN_SIZE (512 * MIB)

/* Sizes from 16 bytes to 2 KiB, with an equal share in each doubling. */
static void *build_share(void *index)
{
	uint64_t state = (size_t)index;
	size_t count = 0;

	pthread_barrier_wait(&barrier);
	for (size_t sum = 0; sum < GROWN_SIZE / parameter[0]; count++) {
		size_t least = 16UL << next_random(&state) % 7;
		size_t size = least + next_random(&state) % least;

		memset(checked(malloc(size)), MARK, size);
		sum += size;
	}
	__atomic_fetch_add(&blocks, count, __ATOMIC_RELAXED);
	pthread_barrier_wait(&barrier);
	return NULL;
}

/* So many threads build one large heap of small objects, and free nothing. */
static void grow_together(void)
{
	pthread_barrier_init(&barrier, NULL, parameter[0]);
	run_threads(parameter[0], build_share);
}

static void *park(void *index)
{
	uint64_t state = (size_t)index;
	char *slots[MAX_THREADS] = {};
	size_t bytes = 0;

	for (size_t i = 0; i < parameter[1]; i++) {
		size_t size = mixed_size(&state);

		slots[i] = get(size);
		bytes += size;
	}
	__atomic_fetch_add(&live_bytes, bytes, __ATOMIC_RELAXED);
	pthread_barrier_wait(&barrier);
	put_all(slots, parameter[1]);
	return NULL;
}

/* So many threads, all alive at once, with so many blocks each. */
static void parked(void)
{
	pthread_barrier_init(&barrier, NULL, parameter[0]);
	run_threads(parameter[0], park);
	blocks = parameter[0] * parameter[1];
}

static const struct workload {
	const char *name;
	void (*run)(void);
	int parameters;
} workloads[] = { { "pairs", pairs, 0 },
		  { "mixed", mixed, 0 },
		  { "producer-consumer", pipelines, 0 },
		  { "short-threads", short_threads, 0 },
		  { "orphans", orphans, 0 },
		  { "large", large, 0 },
		  { "vectors", vectors, 0 },
		  { "heap", heap, 1 },
		  { "threads", threads, 1 },
		  { "grow", grow_together, 1 },
		  { "pipelines", pipelines, 1 },
		  { "heirs", orphans, 1 },
		  { "crowd", crowd, 1 },
		  { "parked", parked, 2 },
		  {} };

int main(int argc, char **argv)
{
	const struct workload *w = workloads;

	while (w->name && (argc < 2 || strcmp(argv[1], w->name)))
		w++;
	if (!w->name || argc != 2 + w->parameters)
		errx(2,
		     "usage: workload pairs | mixed | producer-consumer | short-threads | orphans | large | vectors | heap THOUSANDS | threads COUNT | grow COUNT | pipelines COUNT | heirs COUNT | crowd COUNT | parked COUNT BLOCKS");
	for (int i = 0; i < w->parameters; i++) {
		char *end;

		parameter[i] = strtoul(argv[2 + i], &end, 10);
		if (*end || !parameter[0] || parameter[i] > MAX_THREADS)
			errx(2, "'%s' is not a number from %d to %d",
			     argv[2 + i], !i, MAX_THREADS);
	}
	w->run();
	printf("%zu %zu\n", blocks, live_bytes);
	return 0;
}
