/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* As much of KUnit as the suites use. The runner is kunit/runner.c. */
#ifndef ASHLAR_SHIM_KUNIT_TEST_H
#define ASHLAR_SHIM_KUNIT_TEST_H

#include <linux/errno.h>
#include <linux/gfp.h>
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <sched.h>

/* The suites wait in loops for threads that may have no core of their own. */
#undef cond_resched
#define cond_resched() sched_yield()

struct kunit {
	const char *name;
};

struct kunit_case {
	void (*run_case)(struct kunit *test);
	const char *name;
};

struct kunit_suite {
	const char *name;
	struct kunit_case *test_cases;
	struct kunit_suite *next;
};

#define KUNIT_CASE(function) { .run_case = function, .name = #function }
#define KUNIT_CASE_SLOW KUNIT_CASE

void kunit_register(struct kunit_suite *suite);

#define kunit_test_suite(suite)                                         \
	static __attribute__((constructor)) void register_##suite(void) \
	{                                                               \
		kunit_register(&suite);                                 \
	}                                                               \
	struct kunit_suite

/* Freed when the test ends. */
void *kunit_kzalloc(struct kunit *test, size_t size, gfp_t gfp);
#define kunit_kcalloc(test, count, size, gfp) \
	kunit_kzalloc(test, (count) * (size), gfp)

__printf(2, 3) void kunit_info(struct kunit *test, const char *format, ...);
__noreturn void kunit_skip(struct kunit *test, const char *reason);
__printf(4, 5) void kunit_fail_at(struct kunit *test, const char *file,
				  int line, const char *format, ...);
__noreturn void kunit_abort(struct kunit *test);

#define KUNIT_FAIL(test, ...) \
	kunit_fail_at(test, __FILE__, __LINE__, __VA_ARGS__)

/* The kernel compares numbers of mixed signs without a warning. */
#pragma GCC diagnostic ignored "-Wsign-compare"

#define KUNIT_COMPARE(test, fatal, left, op, right, format, ...)             \
	do {                                                                 \
		typeof(left) __left = (left);                                \
		typeof(right) __right = (right);                             \
		if (__left op __right)                                       \
			break;                                               \
		KUNIT_FAIL(test, "%s is %lld %s %lld. " format,              \
			   #left " " #op " " #right, (long long)__left, #op, \
			   (long long)__right, ##__VA_ARGS__);               \
		if (fatal)                                                   \
			kunit_abort(test);                                   \
	} while (0)

#define KUNIT_EXPECT_EQ(test, a, b) KUNIT_COMPARE(test, false, a, ==, b, "")
#define KUNIT_EXPECT_NE(test, a, b) KUNIT_COMPARE(test, false, a, !=, b, "")
#define KUNIT_EXPECT_LT(test, a, b) KUNIT_COMPARE(test, false, a, <, b, "")
#define KUNIT_EXPECT_LE(test, a, b) KUNIT_COMPARE(test, false, a, <=, b, "")
#define KUNIT_EXPECT_GT(test, a, b) KUNIT_COMPARE(test, false, a, >, b, "")
#define KUNIT_EXPECT_GE(test, a, b) KUNIT_COMPARE(test, false, a, >=, b, "")
#define KUNIT_EXPECT_EQ_MSG(test, a, b, ...) \
	KUNIT_COMPARE(test, false, a, ==, b, __VA_ARGS__)
#define KUNIT_EXPECT_TRUE(test, a) KUNIT_EXPECT_EQ(test, !!(a), true)
#define KUNIT_EXPECT_FALSE(test, a) KUNIT_EXPECT_EQ(test, !!(a), false)
#define KUNIT_EXPECT_PTR_EQ(test, a, b) \
	KUNIT_EXPECT_EQ(test, (const void *)(a), (const void *)(b))
#define KUNIT_EXPECT_PTR_NE(test, a, b) \
	KUNIT_EXPECT_NE(test, (const void *)(a), (const void *)(b))
#define KUNIT_EXPECT_NULL(test, a) KUNIT_EXPECT_PTR_EQ(test, a, NULL)
#define KUNIT_EXPECT_NOT_NULL(test, a) KUNIT_EXPECT_PTR_NE(test, a, NULL)
#define KUNIT_EXPECT_STREQ(test, a, b) KUNIT_EXPECT_EQ(test, strcmp(a, b), 0)

#define KUNIT_ASSERT_EQ(test, a, b) KUNIT_COMPARE(test, true, a, ==, b, "")
#define KUNIT_ASSERT_NE(test, a, b) KUNIT_COMPARE(test, true, a, !=, b, "")
#define KUNIT_ASSERT_LT(test, a, b) KUNIT_COMPARE(test, true, a, <, b, "")
#define KUNIT_ASSERT_LE(test, a, b) KUNIT_COMPARE(test, true, a, <=, b, "")
#define KUNIT_ASSERT_GT(test, a, b) KUNIT_COMPARE(test, true, a, >, b, "")
#define KUNIT_ASSERT_GE(test, a, b) KUNIT_COMPARE(test, true, a, >=, b, "")
#define KUNIT_ASSERT_TRUE(test, a) KUNIT_ASSERT_EQ(test, !!(a), true)
#define KUNIT_ASSERT_FALSE(test, a) KUNIT_ASSERT_EQ(test, !!(a), false)
#define KUNIT_ASSERT_PTR_EQ(test, a, b) \
	KUNIT_ASSERT_EQ(test, (const void *)(a), (const void *)(b))
#define KUNIT_ASSERT_PTR_NE(test, a, b) \
	KUNIT_ASSERT_NE(test, (const void *)(a), (const void *)(b))
#define KUNIT_ASSERT_NULL(test, a) KUNIT_ASSERT_PTR_EQ(test, a, NULL)
#define KUNIT_ASSERT_NOT_NULL(test, a) KUNIT_ASSERT_PTR_NE(test, a, NULL)

#endif /* ASHLAR_SHIM_KUNIT_TEST_H */
