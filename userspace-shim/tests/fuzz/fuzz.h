/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the libFuzzer targets share. */
#ifndef ASHLAR_TESTS_FUZZ_H
#define ASHLAR_TESTS_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A block of just @size bytes, so that ASan sees any step outside. */
static inline void *exact_copy(const void *bytes, size_t size)
{
	return memcpy(malloc(size), bytes, size);
}

#endif /* ASHLAR_TESTS_FUZZ_H */
