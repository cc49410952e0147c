// SPDX-License-Identifier: GPL-2.0 OR MIT
/* For ThreadSanitizer: threads come and go and free each other's blocks. */
#include <ashlar/ashlar.h>
#include <err.h>

#include "traffic.h"

#define ROUNDS 6

/* Of address space only; enough for the threads to meet in the hash table. */
#define HUGE_BLOCKS 128
#define HUGE_SIZE (34UL << 20)

static void *resize_huge_blocks(void *unused)
{
	void *blocks[HUGE_BLOCKS] = { 0 };

	for (int i = 0; i < 8 * HUGE_BLOCKS; i++) {
		void **block = &blocks[i % HUGE_BLOCKS];
		size_t size = HUGE_SIZE << i / HUGE_BLOCKS % 2;

		*block = ashlar_realloc(*block, size, ASHLAR_GFP) ?: *block;
		for (int j = 0; j < HUGE_BLOCKS; j += 4)
			ashlar_size(blocks[(i + j) % HUGE_BLOCKS]);
	}
	for (int i = 0; i < HUGE_BLOCKS; i++)
		ashlar_free(blocks[i]);
	return unused;
}

static void race_huge_blocks(void)
{
	pthread_t other;

	if (pthread_create(&other, NULL, resize_huge_blocks, NULL))
		errx(1, "cannot start a thread");
	resize_huge_blocks(NULL);
	pthread_join(other, NULL);
}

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
	race_huge_blocks();

	ashlar_read_stats(&stats);
	if (stats.used)
		errx(1, "%zu bytes are still in use", stats.used);
	return 0;
}
