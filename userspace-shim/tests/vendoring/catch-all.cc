// SPDX-License-Identifier: GPL-2.0 OR MIT
/* As install/only-new.cc, but nothing here pulls std::bad_alloc into a static link. */
#include <cstdio>

int main()
{
	try {
		char *volatile p = new char[32 << 20];

		delete[] p;
		std::puts("libc");
	} catch (...) {
		std::puts("ashlar");
	}
}
