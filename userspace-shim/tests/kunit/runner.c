// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Runs the suites that are linked in, or those named, and prints TAP. */
#include <kunit/test.h>
#include <linux/llist.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

struct run {
	struct kunit test;
	bool failed;
	const char *skipped;
	jmp_buf abort;
	struct llist_head allocations;
};

struct allocation {
	struct llist_node node;
	max_align_t bytes[];
};

static struct kunit_suite *suites, **suites_end = &suites;

void kunit_register(struct kunit_suite *suite)
{
	*suites_end = suite;
	suites_end = &suite->next;
}

static struct run *run_of(struct kunit *test)
{
	return container_of(test, struct run, test);
}

void *kunit_kzalloc(struct kunit *test, size_t size, gfp_t gfp)
{
	struct allocation *allocation = calloc(1, sizeof(*allocation) + size);

	if (!allocation)
		return NULL;
	llist_add(&allocation->node, &run_of(test)->allocations);
	return allocation->bytes;
}

void kunit_info(struct kunit *test, const char *format, ...)
{
	va_list args;

	printf("# %s: ", test->name);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
}

void kunit_fail_at(struct kunit *test, const char *file, int line,
		   const char *format, ...)
{
	va_list args;

	WRITE_ONCE(run_of(test)->failed, true);
	printf("# %s: failed at %s:%d: ", test->name, file, line);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

void kunit_abort(struct kunit *test)
{
	longjmp(run_of(test)->abort, 1);
}

void kunit_skip(struct kunit *test, const char *reason)
{
	run_of(test)->skipped = reason;
	kunit_abort(test);
}

static void run_guarded(struct run *run, const struct kunit_case *test_case)
{
	if (!setjmp(run->abort))
		test_case->run_case(&run->test);
}

static bool run_case(const struct kunit_suite *suite,
		     const struct kunit_case *test_case)
{
	struct run run = { .test.name = test_case->name };
	struct llist_node *node, *next;

	run_guarded(&run, test_case);
	llist_for_each_safe(node, next, run.allocations.first)
		free(node);

	printf("%s - %s.%s%s%s\n", run.failed ? "not ok" : "ok", suite->name,
	       test_case->name, run.skipped ? " # SKIP " : "",
	       run.skipped ?: "");
	return !run.failed;
}

static bool is_wanted(const char *suite, char **names)
{
	if (!*names)
		return true;
	while (*names && strcmp(*names, suite))
		names++;
	return *names;
}

int main(int argc, char **argv)
{
	unsigned int ran = 0, failed = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (struct kunit_suite *suite = suites; suite; suite = suite->next) {
		if (!is_wanted(suite->name, argv + 1))
			continue;
		for (struct kunit_case *c = suite->test_cases; c->run_case;
		     c++) {
			failed += !run_case(suite, c);
			ran++;
		}
	}
	printf("1..%u\n", ran);
	return failed || !ran;
}
