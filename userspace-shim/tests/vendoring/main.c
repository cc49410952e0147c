// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A program beside the amalgamation. It prints whose malloc it has. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ashlar/ashlar.h"

static __attribute__((__noinline__)) void *take(size_t size)
{
	void *volatile block = malloc(size);

	return block;
}

int main(void)
{
	if (strcmp(ashlar_version(), ASHLAR_VERSION))
		return 1;
	puts(take(32 << 20) ? "libc" : "ashlar");
	return 0;
}
