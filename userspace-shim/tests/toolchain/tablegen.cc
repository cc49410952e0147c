// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <stdio.h>

int main()
{
	puts("#define BYTES (32 << 20)");
}
