/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The links of a free list.
 *
 * A free object begins with two words: the next object, encoded with a secret,
 * and a seal that ties that word to the object's own address. A seal that is
 * intact shows that the object is free, so freeing it again is caught wherever
 * it is listed. A broken one on a list shows a write after free.
 */
#ifndef ASHLAR_CORE_FREELIST_H
#define ASHLAR_CORE_FREELIST_H

#include <linux/cache.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include <core/base/shadow.h>

struct link {
	unsigned long next;
	unsigned long seal;
};

/* Set last by ashlar_init(), so it also says whether that has run. */
extern unsigned long ashlar_secret __read_mostly;

static __always_inline void link_set(struct link *link, struct link *next)
{
	ashlar_poke(&link->next, (unsigned long)next ^ ashlar_secret);
	ashlar_poke(&link->seal, (unsigned long)next ^ (unsigned long)link);
}

/* Breaks the seal, and keeps the secret out of the new owner's sight. */
static __always_inline void link_clear(struct link *link)
{
	ashlar_poke(&link->next, 0);
	ashlar_poke(&link->seal, 0);
}

static __always_inline struct link *link_next(const struct link *link)
{
	return (struct link *)(ashlar_peek(&link->next) ^ ashlar_secret);
}

static __always_inline bool link_is_sealed(const struct link *link)
{
	return (ashlar_peek(&link->next) ^ ashlar_secret ^
		ashlar_peek(&link->seal)) == (unsigned long)link;
}

/*
 * link_is_sealed(), for an object that is most likely live. Its owner may just
 * have stored a small field, and a wider load would have to wait for that to
 * reach the cache. So one byte of each word goes first.
 */
static __always_inline bool link_is_freed(const struct link *link)
{
	unsigned long address = (unsigned long)link, secret = ashlar_secret;
	u8 first = *(u8 *)&link->next ^ *(u8 *)&link->seal ^ *(u8 *)&address;

	return unlikely(first == *(u8 *)&secret) && link_is_sealed(link);
}

/* For an object on a list. If this fails, the list is lost from here on. */
static inline bool link_verify(const struct link *link)
{
	if (likely(link_is_sealed(link)))
		return true;
	ashlar_home_misuse("free-list link overwritten after free", link);
	return false;
}

#endif /* ASHLAR_CORE_FREELIST_H */
