/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Threads that trade blocks of every kind, and check what they are handed. */
#ifndef ASHLAR_TESTS_TRAFFIC_H
#define ASHLAR_TESTS_TRAFFIC_H

#include <pthread.h>
#include <stdint.h>

#define TRAFFIC_THREADS 6

struct traffic {
	struct trader {
		pthread_t thread;
		uint64_t seed;
		unsigned int steps;
	} traders[TRAFFIC_THREADS];
};

void traffic_open(void);
/* Frees all that the traders have left behind. */
void traffic_close(void);

/* Makes @steps random calls. Allocations may fail; damage ends the process. */
void traffic_trade(uint64_t seed, unsigned int steps);

/* The same in new threads, of which some are short-lived. */
void traffic_start(struct traffic *traffic, uint64_t seed, unsigned int steps);
void traffic_join(struct traffic *traffic);

#endif /* ASHLAR_TESTS_TRAFFIC_H */
