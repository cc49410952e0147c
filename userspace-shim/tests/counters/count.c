// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: count FILE CAPACITY [NAME AMOUNT]... [pause]
 * Adds to counters. With "pause" it then prints a line and waits to be killed.
 */
#include <ashlar/ashlar.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct ashlar_counters *counters;

	counters = ashlar_counters_open(argv[1], atoi(argv[2]));
	if (!counters) {
		puts(ashlar_counters_strerror(errno));
		return 1;
	}
	for (argv += 3; argv[0] && argv[1]; argv += 2)
		*ashlar_counter(counters, argv[0]) +=
			strtoull(argv[1], NULL, 0);
	if (*argv) {
		puts("ready");
		fflush(stdout);
		sleep(60);
	}
	return ashlar_counters_close(counters);
}
