// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A program that replaces only the basic forms must see the calls to all. */
#include <new>

#include "expect.h"

using std::nothrow;

static const std::align_val_t wide{ 64 };
alignas(64) static char block[64];
static int news, deletes;

static void *own_new(size_t size)
{
	news++;
	if (size > sizeof(block))
		throw std::bad_alloc();
	return block;
}

static void own_delete(void *p)
{
	EXPECT(p == block);
	deletes++;
}

#if defined(ARRAY)
void *operator new[](size_t size)
{
	return own_new(size);
}

void operator delete[](void *p) noexcept
{
	own_delete(p);
}

static void use_every_form()
{
	operator delete[](operator new[](8), 8);
	operator delete[](operator new[](8, nothrow), nothrow);
	operator delete(operator new(8, nothrow), nothrow);
	EXPECT(news == 2 && deletes == 2);
	EXPECT(!operator new[](100, nothrow));
}
#elif defined(ALIGNED)
void *operator new(size_t size, std::align_val_t)
{
	return own_new(size);
}

void operator delete(void *p, std::align_val_t) noexcept
{
	own_delete(p);
}

static void use_every_form()
{
	operator delete(operator new(8, wide), 8, wide);
	operator delete[](operator new[](8, wide), wide);
	operator delete[](operator new[](8, wide), 8, wide);
	operator delete(operator new(8, wide, nothrow), wide, nothrow);
	operator delete[](operator new[](8, wide, nothrow), wide, nothrow);
	operator delete(operator new(8, nothrow));
	EXPECT(news == 5 && deletes == 5);
	EXPECT(!operator new(100, wide, nothrow));
}
#else
void *operator new(size_t size)
{
	return own_new(size);
}

void operator delete(void *p) noexcept
{
	own_delete(p);
}

static void use_every_form()
{
	operator delete(operator new(8), 8);
	operator delete[](operator new[](8));
	operator delete[](operator new[](8), 8);
	operator delete(operator new(8, nothrow), nothrow);
	operator delete[](operator new[](8, nothrow), nothrow);
	operator delete(operator new(8, wide, nothrow), wide);
	EXPECT(news == 5 && deletes == 5);
	EXPECT(!operator new(100, nothrow) && !operator new[](100, nothrow));
}
#endif

int main()
{
	/* With a block in the bin, a wrong fast path would be taken. */
	free(malloc(8));
	free(aligned_alloc(64, 64));
	use_every_form();
}
