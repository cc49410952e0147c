// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Usage: contract CASE [NUMBER]... | contract --list GROUP */
#include <fcntl.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "contract.h"

static char **arguments;
static int nr_arguments;

void expect(bool holds, const char *text, const char *file, int line)
{
	if (holds)
		return;
	fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
	_exit(1);
}

void expect_below(long a, long b, const char *text, const char *file, int line)
{
	if (a >= b)
		fprintf(stderr, "%ld is not below %ld\n", a, b);
	expect(a < b, text, file, line);
}

void skip(const char *reason)
{
	fprintf(stderr, "%s\n", reason);
	_exit(77);
}

size_t argument(int index)
{
	return index < nr_arguments ? strtoul(arguments[index], NULL, 10) : 0;
}

/* Without stdio, which would allocate. */
static long read_field(const char *path, const char *field)
{
	int fd = open(path, O_RDONLY);
	char text[8192] = "", *found;

	EXPECT(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	found = strstr(text, field);
	EXPECT(found);
	return strtol(found + strlen(field), NULL, 10);
}

long resident(void)
{
	return read_field("/proc/thread-self/smaps_rollup", "\nRss:") * KIB;
}

long unreclaimable(void)
{
	return resident() -
	       read_field("/proc/thread-self/smaps_rollup", "LazyFree:") * KIB;
}

long on_huge_pages(void)
{
	return read_field("/proc/thread-self/smaps_rollup", "AnonHugePages:") *
	       KIB;
}

long peak_resident(void)
{
	return read_field("/proc/self/status", "VmHWM:") * KIB;
}

long mapped(void)
{
	return read_field("/proc/self/status", "VmSize:") * KIB;
}

long page_faults(void)
{
	struct rusage usage;

	EXPECT(!getrusage(RUSAGE_SELF, &usage));
	return usage.ru_minflt;
}

long nr_threads(void)
{
	return read_field("/proc/self/status", "Threads:");
}

long count_lines(const char *path, const char *text)
{
	FILE *file = fopen(path, "r");
	char line[4096];
	long count = 0;

	EXPECT(file);
	while (fgets(line, sizeof(line), file))
		count += !!strstr(line, text);
	fclose(file);
	return count;
}

bool is_filled(const void *p, int byte, size_t size)
{
	const unsigned char *bytes = p;

	return !size || (*bytes == byte && !memcmp(bytes, bytes + 1, size - 1));
}

void *filled(size_t size, int byte)
{
	void *p = malloc(size);

	EXPECT(p);
	return memset(p, byte, size);
}

uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state >> 33;
}

pthread_t start_thread(void *(*fn)(void *), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	/* A default stack could be given a huge page of its own. */
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 * KIB);
	EXPECT(!pthread_create(&thread, &attr, fn, arg));
	pthread_attr_destroy(&attr);
	return thread;
}

static void (*before_idling)(size_t number);
static sem_t idling;

static void *run_and_idle(void *number)
{
	before_idling((size_t)number);
	sem_post(&idling);
	for (;;)
		pause();
	return NULL;
}

void start_idle_threads(size_t count, void (*fn)(size_t number))
{
	before_idling = fn;
	sem_init(&idling, 0, 0);
	for (size_t i = 0; i < count; i++)
		start_thread(run_and_idle, (void *)i);
	for (size_t i = 0; i < count; i++)
		EXPECT(!sem_wait(&idling));
}

void reap(pid_t child)
{
	int status;

	EXPECT(child > 0);
	while (waitpid(child, &status, 0) != child)
		EXPECT(errno == EINTR);
	if (status)
		fprintf(stderr, "a child's wait status is %#x\n", status);
	EXPECT(!status);
}

void *chain(size_t size, size_t total)
{
	void *head = NULL;

	for (size_t i = 0; i < total / size; i++) {
		void **block = filled(size, 0xa5);

		*block = head;
		head = block;
	}
	return head;
}

void free_chain(void *head)
{
	while (head) {
		void *next = *(void **)head;

		free(head);
		head = next;
	}
}

void *thin_chain(void *head, unsigned int keep)
{
	static uint64_t seed;
	void *kept = NULL;

	while (head) {
		void **block = head;

		head = *block;
		if (next_random(&seed) % keep) {
			free(block);
		} else {
			*block = kept;
			kept = block;
		}
	}
	return kept;
}

/* Each has blocks from all over the heap. */
static void *piles[1024];
static size_t nr_freers;

static void free_piles(size_t number)
{
	for (size_t i = number; i < COUNT(piles); i += nr_freers)
		free_chain(piles[i]);
}

void free_in_idle_threads(size_t threads, size_t total)
{
	uint64_t seed = 1;

	for (size_t sum = 0, size; sum < total; sum += size) {
		void **pile = &piles[next_random(&seed) % COUNT(piles)],
		     **block;

		size = 16 + next_random(&seed) % 1000;
		block = filled(size, 1);
		*block = *pile;
		*pile = block;
	}
	nr_freers = threads;
	start_idle_threads(threads, free_piles);
}

int main(int argc, char **argv)
{
	const struct test_case *const tables[] = {
		call_cases,   lifetime_cases,	memory_cases,	 limit_cases,
		advice_cases, background_cases, footprint_cases, sandbox_cases,
		signal_cases, space_cases,	thread_cases,	 work_cases
	};
	bool listing = argc == 3 && !strcmp(argv[1], "--list");

	EXPECT(argc > 1);
	arguments = argv + 2;
	nr_arguments = argc - 2;
	for (size_t i = 0; i < COUNT(tables); i++) {
		for (const struct test_case *c = tables[i]; c->name; c++) {
			if (listing && !strcmp(argv[2], c->group))
				puts(c->name);
			if (strcmp(argv[1], c->name))
				continue;
			/* A deadlock must not hold up the other tests. */
			alarm(240);
			c->run();
			return 0;
		}
	}
	EXPECT(listing);
	return 0;
}
