/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Test cases for kernels without KUnit. Reading a module's "run" parameter lists
 * them. Writing a name runs that case, and fails if an expectation did.
 */
#ifndef ASHLAR_TESTS_CASES_H
#define ASHLAR_TESTS_CASES_H

#include <linux/module.h>
#include <linux/slab.h>
#include <linux/sysfs.h>

struct test_case {
	const char *name;
	void (*run)(void);
};

#define TEST_CASE(function) { #function, function }

/* Parameters are written one at a time. */
static bool any_failed;

static inline bool expect_at(bool holds, const char *text, int line)
{
	if (!holds)
		pr_err("line %d: expected %s\n", line, text);
	any_failed |= !holds;
	return holds;
}

#define EXPECT(condition) expect_at(condition, #condition, __LINE__)

static inline bool is_all(const void *p, int byte, size_t size)
{
	/* The compiler need not know that this is a new or a freed block. */
	OPTIMIZER_HIDE_VAR(p);
	return p && !memchr_inv(p, byte, size);
}

/* Leaves the next block of this size with something to hide. */
static inline void soil(size_t size)
{
	void *p = kvmalloc(size, GFP_KERNEL);

	memset(p, 0x5a, size);
	barrier_data(p);
	kvfree(p);
}

static int list_cases(char *buffer, const struct kernel_param *param)
{
	int length = 0;

	for (const struct test_case *each = param->arg; each->name; each++)
		length += sysfs_emit_at(buffer, length, "%s\n", each->name);
	return length;
}

static int run_case(const char *name, const struct kernel_param *param)
{
	const struct test_case *each = param->arg;

	while (each->name && !sysfs_streq(name, each->name))
		each++;
	if (!each->name)
		return -EINVAL;
	any_failed = false;
	each->run();
	return any_failed ? -EIO : 0;
}

static const struct kernel_param_ops case_ops = {
	.get = list_cases,
	.set = run_case,
};

#define TEST_CASES(cases) module_param_cb(run, &case_ops, cases, 0600)

#endif /* ASHLAR_TESTS_CASES_H */
