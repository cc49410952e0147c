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

static __always_inline u64 absorb(const struct name_seed *seed, u64 state,
				  u64 low, u64 high)
{
	return folded_product(low ^ seed->word[0], high ^ state);
}

static __always_inline u32 finish_hash(const struct name_seed *seed, u64 state,
				       size_t len)
{
	/* 2^64 divided by the golden ratio spreads its input evenly. */
	return ((state ^ len ^ seed->word[2]) * 0x9e3779b97f4a7c15ULL) >> 32;
}

static __always_inline u32 name_hash_short(const struct name_seed *seed,
					   struct name_block block, size_t len)
{
	return finish_hash(
		seed, absorb(seed, seed->word[1], block.low, block.high), len);
}

static __always_inline u32 name_hash_long(const struct name_seed *seed,
					  const char *bytes, size_t len)
{
	const char *last = bytes + len - NAME_BLOCK;
	u64 state = seed->word[1];

	do {
		state = absorb(seed, state, load64(bytes), load64(bytes + 8));
		bytes += NAME_BLOCK;
	} while (bytes < last);
	state = absorb(seed, state, load64(last), load64(last + 8));
	return finish_hash(seed, state, len);
}

#endif /* ASHLAR_CORE_STRTAB_HASH_H */
