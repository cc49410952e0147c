// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A correct program that pairs each way of allocating with each way of freeing
 * that suits it. With an argument, it then reads a deleted object.
 */
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>

extern "C" void free_sized(void *p, size_t size) __attribute__((weak));
extern "C" void free_aligned_sized(void *p, size_t align, size_t size)
	__attribute__((weak));

using std::nothrow;

static const std::align_val_t wide{ 64 };

static void use_operators()
{
	operator delete(operator new(8));
	operator delete(operator new(8), 8);
	operator delete(operator new(8, nothrow));
	operator delete(operator new(8, nothrow), nothrow);
	operator delete[](operator new[](8));
	operator delete[](operator new[](8), 8);
	operator delete[](operator new[](8, nothrow));
	operator delete[](operator new[](8, nothrow), nothrow);
	operator delete(operator new(8, wide), wide);
	operator delete(operator new(8, wide), 8, wide);
	operator delete(operator new(8, wide, nothrow), wide, nothrow);
	operator delete[](operator new[](8, wide), wide);
	operator delete[](operator new[](8, wide), 8, wide);
	operator delete[](operator new[](8, wide, nothrow), wide, nothrow);
}

static void use_functions()
{
	free(reallocarray(strdup("text"), 10, 10));
	free(realloc(reallocarray(nullptr, 2, 2), 100));
	free(valloc(8));
	free(memalign(64, 8));
	/* Valgrind refuses glibc's pvalloc(), and that glibc has no sized frees. */
	if (free_sized) {
		free(pvalloc(8));
		free_sized(calloc(1, 8), 8);
		free_aligned_sized(aligned_alloc(64, 64), 64, 64);
	}
}

int main(int argc, char **)
{
	int *volatile object = new int(0);

	use_operators();
	use_functions();
	delete object;
	return argc > 1 ? *object : 0;
}
