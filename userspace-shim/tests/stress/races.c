// SPDX-License-Identifier: GPL-2.0 OR MIT
/* For ThreadSanitizer: threads come and go and free each other's blocks. */
#include <ashlar/ashlar.h>
#include <err.h>

#include "traffic.h"

#define ROUNDS 6

int main(void)
{
	struct ashlar_stats stats;
	struct traffic traffic;

	traffic_open();
	for (int round = 0; round < ROUNDS; round++) {
		traffic_start(&traffic, round, 17000);
		for (int i = 0; i < 20; i++) {
			traffic_trade(round * 20 + i, 100);
			ashlar_trim();
		}
		traffic_join(&traffic);
	}
	traffic_close();

	ashlar_stats(&stats);
	if (stats.used)
		errx(1, "%zu bytes are still in use", stats.used);
	return 0;
}
