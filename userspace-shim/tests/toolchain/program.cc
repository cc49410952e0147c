// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Under ASHLAR_LIMIT=16M, says whose new it has; then its threads' stack size. */
#include <new>
#include <pthread.h>
#include <stdio.h>

#include "generated.h"

int main()
{
	char *volatile block = new (std::nothrow) char[BYTES];
	pthread_attr_t attr;
	size_t stack;

	pthread_attr_init(&attr);
	pthread_attr_getstacksize(&attr, &stack);
	printf("%s %zu\n", block ? "libc" : "ashlar", stack >> 20);
	delete[] block;
}
