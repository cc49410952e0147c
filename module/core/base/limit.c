// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The count of bytes held, the limit on it, and the parameter that sets the
 * limit.
 */
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/overflow.h>
#include <linux/string.h>

#include "limit.h"

/* The charged bytes are those held, plus those that are still being asked for. */
static atomic_long_t charged;
static atomic_long_t held;
static atomic_long_t peak;
static atomic_long_t limit;
static bool refusing;

bool ashlar_charge(size_t bytes)
{
	size_t ceiling = atomic_long_read(&limit) ?: LONG_MAX;
	long before = atomic_long_read(&charged);

	do {
		if (bytes > ceiling || before + bytes > ceiling) {
			WRITE_ONCE(refusing, true);
			return false;
		}
	} while (!atomic_long_try_cmpxchg(&charged, &before, before + bytes));
	if (unlikely(READ_ONCE(refusing)))
		WRITE_ONCE(refusing, false);
	return true;
}

size_t ashlar_refusing_limit(void)
{
	return READ_ONCE(refusing) ? atomic_long_read(&limit) : 0;
}

void ashlar_overcharge(size_t bytes)
{
	atomic_long_add(bytes, &charged);
}

void *ashlar_settle(size_t bytes, void *memory)
{
	long highest = atomic_long_read(&peak), now;

	if (!memory) {
		atomic_long_sub(bytes, &charged);
		return NULL;
	}
	now = atomic_long_add_return(bytes, &held);
	while (now > highest && !atomic_long_try_cmpxchg(&peak, &highest, now))
		;
	return memory;
}

void ashlar_uncharge(size_t bytes)
{
	atomic_long_sub(bytes, &held);
	atomic_long_sub(bytes, &charged);
}

size_t ashlar_bytes_held(void)
{
	return atomic_long_read(&held);
}

size_t ashlar_bytes_peak(void)
{
	return atomic_long_read(&peak);
}

size_t ashlar_set_limit(size_t bytes)
{
	ashlar_home_limit(bytes);
	return atomic_long_xchg(&limit, min_t(size_t, bytes, LONG_MAX));
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* Advances *@text if it starts with @letter, in either case. */
static bool take_letter(const char **text, char letter)
{
	if ((**text | ('a' - 'A')) != letter)
		return false;
	++*text;
	return true;
}

/* Appends digits to *@number. Returns how many, or -ERANGE. */
static int take_digits(const char **text, size_t *number)
{
	int count = 0;

	for (; **text >= '0' && **text <= '9'; ++*text, count++)
		if (check_mul_overflow(*number, (size_t)10, number) ||
		    check_add_overflow(*number, (size_t)(**text - '0'), number))
			return -ERANGE;
	return count;
}

static size_t take_unit(const char **text)
{
	size_t unit = 1;

	for (const char *letter = "kmgt"; *letter; letter++) {
		unit *= 1024;
		if (take_letter(text, *letter)) {
			take_letter(text, 'i');
			return unit;
		}
	}
	return 1;
}

/*
 * The kernel's memparse() will not do: it reads 010 as octal, wraps around, and
 * stops at the point in "1.5G".
 */
int ashlar_parse_size(const char *text, size_t *bytes)
{
	int digits, decimals = 0;
	size_t number = 0, unit;

	text = skip_blanks(text);
	digits = take_digits(&text, &number);
	if (*text == '.') {
		text++;
		decimals = take_digits(&text, &number);
	}
	text = skip_blanks(text);
	unit = take_unit(&text);
	take_letter(&text, 'b');

	if (digits < 0 || decimals < 0 ||
	    check_mul_overflow(number, unit, &number))
		return -ERANGE;
	if (!(digits + decimals) || (decimals && unit == 1) ||
	    *skip_blanks(text))
		return -EINVAL;
	while (decimals--)
		number = DIV_ROUND_UP(number, 10);
	*bytes = number;
	return 0;
}

static int limit_set(const char *value, const struct kernel_param *param)
{
	size_t bytes;
	int error = ashlar_parse_size(value, &bytes);

	if (!error)
		ashlar_set_limit(bytes);
	return error;
}

static int limit_get(char *buffer, const struct kernel_param *param)
{
	return sprintf(buffer, "%ld\n", atomic_long_read(&limit));
}

static const struct kernel_param_ops limit_ops = {
	.set = limit_set,
	.get = limit_get,
};

module_param_cb(limit, &limit_ops, NULL, 0644);
MODULE_PARM_DESC(limit, "Allocation fails past this size, such as 64M");
