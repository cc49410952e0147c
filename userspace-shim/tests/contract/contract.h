/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The malloc contract, as cases that use nothing but libc's interface. */
#ifndef CONTRACT_H
#define CONTRACT_H

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KIB (1UL << 10)
#define MIB (1UL << 20)
#define GIB (1UL << 30)

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_BELOW(a, b) expect_below(a, b, #a " < " #b, __FILE__, __LINE__)

void expect(bool holds, const char *text, const char *file, int line);
void expect_below(long a, long b, const char *text, const char *file, int line);

struct test_case {
	/* "" for a case that needs a set-up of its own. */
	const char *group;
	const char *name;
	void (*run)(void);
};

/* Each ends with an empty entry. */
extern const struct test_case call_cases[], lifetime_cases[], memory_cases[],
	limit_cases[], advice_cases[], background_cases[], footprint_cases[],
	sandbox_cases[], signal_cases[], space_cases[], thread_cases[],
	work_cases[];

/* Ends a case that lacks a privilege. */
_Noreturn void skip(const char *reason);

/* The numbers that follow the case's name on the command line, then 0. */
size_t argument(int index);

/* Bytes resident now, and at most so far. */
long resident(void);
long peak_resident(void);
/* Those resident now that the kernel may not take back, and those on huge pages. */
long unreclaimable(void);
long on_huge_pages(void);
/* Bytes of mappings that are advised to be huge pages. */
long advised_huge(void);
/* Bytes of address space. */
long mapped(void);
long page_faults(void);
long nr_threads(void);
/* How many lines of a file hold @text. */
long count_lines(const char *path, const char *text);

bool is_filled(const void *p, int byte, size_t size);
void *filled(size_t size, int byte);
uint32_t next_random(uint64_t *state);
pthread_t start_thread(void *(*fn)(void *), void *arg);
/* Each runs @fn with its number, then sleeps for good. Returns once all do. */
void start_idle_threads(size_t count, void (*fn)(size_t number));
/* The child must exit with status 0. */
void reap(pid_t child);

/* Blocks that are linked through their first word. */
void *chain(size_t size, size_t total);
void free_chain(void *head);
/* Frees all but one block in @keep, at random, and returns the chain of those. */
void *thin_chain(void *head, unsigned int keep);
/* Idle threads free @total bytes of small blocks, in no order. */
void free_in_idle_threads(size_t threads, size_t total);

/* The program must also link with a libc that has none of these. */
void *pvalloc(size_t size);
void free_sized(void *p, size_t size);
void free_aligned_sized(void *p, size_t align, size_t size);
int malloc_trim(size_t pad);
#pragma weak pvalloc
#pragma weak free_sized
#pragma weak free_aligned_sized
#pragma weak malloc_trim

#endif /* CONTRACT_H */
