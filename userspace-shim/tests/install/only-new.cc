// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Names neither malloc nor Ashlar. Under ASHLAR_LIMIT=16M it tells them apart. */
#include <cstdio>
#include <new>

int main()
{
	try {
		char *volatile p = new char[32 << 20];

		delete[] p;
		std::puts("libc");
	} catch (const std::bad_alloc &) {
		std::puts("ashlar");
	}
}
