/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The hash for names. It follows the ideas of wyhash: fold the halves of a wide
 * product, and cover short input with overlapping loads. Both factors of every
 * product hold a secret, so names cannot be chosen beforehand to collide. It is
 * not a cryptographic hash.
 */
#ifndef ASHLAR_CORE_STRTAB_HASH_H
#define ASHLAR_CORE_STRTAB_HASH_H

#include <linux/compiler.h>
#include <linux/string.h>
#include <linux/types.h>

/* The bytes that one multiplication takes in. */
#define NAME_BLOCK 16

/* 2^64 divided by the golden ratio: multiplying by it spreads bits evenly. */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

struct name_seed {
	u64 word[3];
};

struct name_block {
	u64 low, high;
};

static __always_inline u64 load32(const char *bytes)
{
	u32 word;

	__builtin_memcpy(&word, bytes, sizeof(word));
	return word;
}

static __always_inline u64 load64(const char *bytes)
{
	u64 word;

	__builtin_memcpy(&word, bytes, sizeof(word));
	return word;
}

/*
 * Packs up to NAME_BLOCK bytes, reading none outside them. Names of one length
 * are equal just if their blocks are. Most identifiers have 4 to 16 bytes, in
 * no order that a branch predictor could learn, so one path takes all of those.
 */
static __always_inline struct name_block short_block(const char *bytes,
						     size_t len)
{
	struct name_block block = {};

	if (likely(len >= 4)) {
		size_t step = len / 8 * 4;
		const char *last = bytes + len - 4;

		block.low = load32(bytes) << 32 | load32(bytes + step);
		block.high = load32(last) << 32 | load32(last - step);
	} else if (len) {
		block.low = (u8)bytes[0] << 16 | (u8)bytes[len / 2] << 8 |
			    (u8)bytes[len - 1];
	}
	return block;
}

static __always_inline u64 folded_product(u64 a, u64 b)
{
	unsigned __int128 product = (unsigned __int128)a * b;

	return (u64)product ^ (u64)(product >> 64);
}

static inline struct name_seed name_seed_from(u64 random)
{
	struct name_seed seed = { .word[0] = random };

	seed.word[1] = folded_product(random ^ GOLDEN_RATIO, GOLDEN_RATIO);
	seed.word[2] = folded_product(seed.word[1], GOLDEN_RATIO);
	return seed;
}

static __always_inline u64 absorb(const struct name_seed *seed, u64 state,
				  const char *bytes)
{
	return folded_product(load64(bytes) ^ seed->word[0],
			      load64(bytes + 8) ^ state);
}

static __always_inline u32 name_hash(const struct name_seed *seed,
				     const char *bytes, size_t len)
{
	u64 state = seed->word[1];
	struct name_block block;

	if (len <= NAME_BLOCK) {
		block = short_block(bytes, len);
	} else {
		const char *last = bytes + len - NAME_BLOCK;

		if (unlikely(len > 4 * NAME_BLOCK)) {
			u64 other = seed->word[2];

			/* Two chains, as each product waits for the last. */
			do {
				state = absorb(seed, state, bytes);
				other = absorb(seed, other, bytes + NAME_BLOCK);
				bytes += 2 * NAME_BLOCK;
			} while (bytes + NAME_BLOCK < last);
			state ^= other;
		}
		for (; bytes < last; bytes += NAME_BLOCK)
			state = absorb(seed, state, bytes);
		block.low = load64(last);
		block.high = load64(last + 8);
	}
	state = folded_product(block.low ^ seed->word[0], block.high ^ state);
	return (state ^ len ^ seed->word[2]) * GOLDEN_RATIO >> 32;
}

#endif /* ASHLAR_CORE_STRTAB_HASH_H */
