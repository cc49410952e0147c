// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Every form of new and delete. Run with a limit of 64 to 200 MiB on memory. */
#include <ashlar/stats.h>
#include <new>
#include <vector>

#include "expect.h"

#pragma weak ashlar_read_stats

using std::nothrow;

static const std::align_val_t wide{ 256 };
static const size_t too_much = (size_t)1 << 60;
static const size_t large = 48 << 20;

static const struct form {
	bool throws, aligned;
	void *(*make)(size_t size);
	void (*destroy)(void *p, size_t size);
} forms[] = {
#define FORM(throws, aligned, make, destroy)                       \
	{ throws, aligned, [](size_t n) { return operator make; }, \
	  [](void *p, size_t n) { operator destroy; } }
	FORM(true, false, new (n), delete (p)),
	FORM(true, false, new (n), delete (p, n)),
	FORM(true, false, new[](n), delete[] (p)),
	FORM(true, false, new[](n), delete[] (p, n)),
	FORM(true, true, new (n, wide), delete (p, wide)),
	FORM(true, true, new (n, wide), delete (p, n, wide)),
	FORM(true, true, new[](n, wide), delete[] (p, wide)),
	FORM(true, true, new[](n, wide), delete[] (p, n, wide)),
	FORM(false, false, new (n, nothrow), delete (p, nothrow)),
	FORM(false, false, new[](n, nothrow), delete[] (p, nothrow)),
	FORM(false, true, new (n, wide, nothrow), delete (p, wide, nothrow)),
	FORM(false, true, new[](n, wide, nothrow), delete[] (p, wide, nothrow)),
};

static size_t bytes_in_ashlar()
{
	struct ashlar_stats stats = {};

	if (ashlar_read_stats)
		ashlar_read_stats(&stats);
	return stats.used;
}

static void allocates_and_frees(const form &f)
{
	for (size_t size = 0; size < 3000000; size = size * 5 + 1) {
		size_t before = bytes_in_ashlar();
		void *a = f.make(size), *b = f.make(size);

		EXPECT(a && b && a != b);
		EXPECT(!(((size_t)a | (size_t)b) % (f.aligned ? 256 : 16)));
		EXPECT(getenv("WITHOUT_ASHLAR") || bytes_in_ashlar() > before);
		f.destroy(a, size);
		f.destroy(b, size);
		f.destroy(nullptr, size);
		EXPECT(bytes_in_ashlar() == before);
	}
}

struct own_failure : std::bad_alloc {
};

enum outcome {
	BLOCK,
	NOTHING,
	BAD_ALLOC,
	OWN_FAILURE
};

static outcome attempt(const form &f, size_t size)
{
	try {
		void *p = f.make(size);

		f.destroy(p, size);
		return p ? BLOCK : NOTHING;
	} catch (const own_failure &) {
		return OWN_FAILURE;
	} catch (const std::bad_alloc &) {
		return BAD_ALLOC;
	}
}

static int handler_calls;
static void *hoard;

static void give_up_the_third_time()
{
	if (++handler_calls == 3)
		std::set_new_handler(nullptr);
}

static void throw_own_failure()
{
	throw own_failure();
}

static void free_the_hoard()
{
	handler_calls++;
	while (hoard) {
		void *next = *(void **)hoard;

		operator delete(hoard);
		hoard = next;
	}
}

static void fill_memory(size_t size)
{
	std::set_new_handler(nullptr);
	try {
		for (;;)
			hoard = new (operator new(size)) void *(hoard);
	} catch (const std::bad_alloc &) {
	}
}

static void fails_as_the_standard_says(const form &f)
{
	std::set_new_handler(nullptr);
	EXPECT(attempt(f, too_much) == (f.throws ? BAD_ALLOC : NOTHING));

	handler_calls = 0;
	std::set_new_handler(give_up_the_third_time);
	EXPECT(attempt(f, too_much) == (f.throws ? BAD_ALLOC : NOTHING));
	EXPECT(handler_calls == 3);

	if (getenv("NOTHING_CAN_CATCH") && !f.throws)
		return;
	std::set_new_handler(throw_own_failure);
	EXPECT(attempt(f, too_much) == (f.throws ? OWN_FAILURE : NOTHING));
}

static void succeeds_once_the_handler_has_made_room(const form &f, size_t unit)
{
	fill_memory(unit);
	handler_calls = 0;
	std::set_new_handler(free_the_hoard);
	EXPECT(attempt(f, large) == BLOCK && handler_calls == 1);
}

extern "C" int test_operators()
{
	/* In a plugin, the first calls set some memory aside. */
	operator delete(operator new(large, nothrow));
	for (const form &f : forms)
		allocates_and_frees(f);
	/* The first failure of all comes when there is no memory left. */
	succeeds_once_the_handler_has_made_room(forms[8], 2000);
	for (const form &f : forms) {
		succeeds_once_the_handler_has_made_room(f, 4 << 20);
		fails_as_the_standard_says(f);
	}
	return 0;
}

int main(int argc, char **)
{
	/* As in any real program, a container brings in the code that throws. */
	std::vector<int> container(argc);

	return test_operators();
}
