// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Arenas by the thousand, and the process's mappings and address space. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "scenario.h"

#define COUNT 20000

/* As many chunks as may have mappings of their own. */
#define CROWD 1024

static struct ashlar_arena *arenas[COUNT];

static int mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	int count = 0, c;

	expect(maps);
	while ((c = getc_unlocked(maps)) != EOF)
		count += c == '\n';
	fclose(maps);
	return count;
}

static long *populate(struct ashlar_arena **made, size_t size, long value)
{
	long *p;

	*made = ashlar_arena_create("many", ASHLAR_ARENA_CONCURRENT,
				    ASHLAR_GFP);
	expect(*made);
	p = ashlar_arena_alloc(*made, size, 0);
	expect(p);
	p[0] = value;
	p[size / sizeof(*p) - 1] = value;
	return p;
}

static void destroy_every_other(int first, int count)
{
	for (int i = first; i < count; i += 2)
		ashlar_arena_destroy(arenas[i]);
}

static void concurrent(void)
{
	static const size_t sizes[] = { 64, 9000, 64, 64, 300 * KIB };
	static long *blocks[COUNT];
	int before = mappings();
	size_t full;

	for (int i = 0; i < COUNT; i++)
		blocks[i] = populate(&arenas[i], sizes[i % 5], i);
	full = resident();
	destroy_every_other(0, COUNT);
	expect(mappings() < before + CROWD + COUNT / 64);
	expect(resident() < full - COUNT / 2 * 4 * KIB);

	/* The holes are filled before anything more is mapped. */
	full = status_of("VmSize:");
	for (int i = 0; i < COUNT; i += 2)
		blocks[i] = populate(&arenas[i], sizes[i % 5], i);
	expect(status_of("VmSize:") < full + 64 * MIB);
	for (int i = 0; i < COUNT; i++)
		expect(blocks[i][0] == i &&
		       blocks[i][sizes[i % 5] / sizeof(long) - 1] == i);

	destroy_every_other(0, COUNT);
	destroy_every_other(1, COUNT);
	expect(mappings() < before + 10);
	expect(status_of("VmSize:") < 200 * MIB);
}

static __thread struct ashlar_arena *volatile for_handler;

/* Each call needs a new chunk. */
static void on_alarm(__attribute__((unused)) int signal)
{
	struct ashlar_arena *target = for_handler;
	int saved = errno;

	for_handler = NULL;
	if (target)
		memset(ashlar_arena_alloc(target, 4000, 0), -1, 4000);
	errno = saved;
}

/* Groups of two sizes keep coming and going. */
static void *churn(void *first)
{
	struct ashlar_arena *mine[50];
	long *blocks[50];

	for (int round = 0; round < 100; round++) {
		for (long i = 0; i < 50; i++) {
			blocks[i] = populate(&mine[i], round % 2 ? 99 : 5000,
					     (long)first + i);
			for_handler = mine[i];
		}
		for_handler = NULL;
		for (long i = 0; i < 50; i++) {
			expect(*blocks[i] == (long)first + i);
			ashlar_arena_destroy(mine[i]);
		}
	}
	return NULL;
}

static void racing(void)
{
	struct itimerval often = { { 0, 100 }, { 0, 100 } };
	pthread_t other;

	for (int i = 0; i < CROWD; i++)
		populate(&arenas[i], 64, i);
	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	expect(!pthread_create(&other, NULL, churn, (void *)1000));
	churn(NULL);
	pthread_join(other, NULL);
}

static size_t mapped(void)
{
	struct ashlar_stats stats;

	ashlar_read_stats(&stats);
	return stats.mapped;
}

/* The program itself uses up the mappings, by changing every other page. */
static void refused(void)
{
	size_t page = getpagesize(), size = 4 * MIB * page, before, space;
	char *striped =
		mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t at = page, full;

	create(0);
	before = mapped();
	space = status_of("VmSize:") - size;
	for (int i = 0; i < 20; i++)
		memset(populate(&arenas[i], MIB, i), 1, MIB);
	full = resident();
	while (at < size && !mprotect(striped + at, page, PROT_READ))
		at += 2 * page;

	destroy_every_other(0, 20);
	expect(resident() < full - 8 * MIB);
	expect(at > size || mapped() > before + 15 * MIB);
	expect(!munmap(striped, size));
	destroy_every_other(1, 20);
	expect(mapped() == before && status_of("VmSize:") < space + MIB);
}

static int create_shared(int most)
{
	int count = 0;

	while (count < most &&
	       (arenas[count] = ashlar_arena_create("many", ASHLAR_ARENA_SHARED,
						    ASHLAR_GFP)))
		count++;
	return count;
}

static void shared(void)
{
	int count = create_shared(COUNT);

	expect(count == 16384 && errno == ENOMEM);
	expect(ashlar_arena_alloc(arenas[15], 255 * GIB, 0));
	expect(ashlar_arena_alloc(arenas[999], 100 * MIB, 0));
	expect(ashlar_arena_alloc(arenas[count - 1], MIB / 2, 0));
	expect(mmap(NULL, 16384 * GIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0) != MAP_FAILED);
	expect(malloc(GIB));

	destroy_every_other(0, count);
	destroy_every_other(1, count);
	create(ASHLAR_ARENA_SHARED);
	take(255 * GIB);
}

static void shared_narrow(void)
{
	struct rlimit limit = { GIB, GIB };

	expect(!setrlimit(RLIMIT_AS, &limit));
	expect(create_shared(COUNT) > 50 && errno == ENOMEM);
	expect(malloc(400 * MIB));
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "concurrent", concurrent },
		{ "racing", racing },
		{ "refused", refused },
		{ "shared", shared },
		{ "shared-narrow", shared_narrow },
		{},
	};

	return run_scenario(scenarios, argc, argv);
}
