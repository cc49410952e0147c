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

/* Every list ends here. It has no seal, so one test finds an end or damage. */
extern const struct link ashlar_list_end;
#define LIST_END ((struct link *)&ashlar_list_end)

static __always_inline void link_set(struct link *link, struct link *next)
{
	ashlar_poke(&link->next, (unsigned long)next ^ ashlar_secret);
	ashlar_poke(&link->seal, (unsigned long)next + (unsigned long)link);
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
	return (unsigned long)link_next(link) + (unsigned long)link ==
	       ashlar_peek(&link->seal);
}

#define LOW_BYTE(word) \
	((u8 *)&(word))[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 7 : 0]

/*
 * link_is_sealed(), for an object that is most likely live. Its owner may just
 * have stored a small field, and a wider load would have to wait for that to
 * reach the cache. So one byte of each word goes first.
 */
static __always_inline bool link_is_freed(const struct link *link)
{
	u8 next = LOW_BYTE(link->next) ^ LOW_BYTE(ashlar_secret);

	if (likely((u8)(next + (unsigned long)link) != LOW_BYTE(link->seal)))
		return false;
	/* Keeps the wide loads out of the common case. */
	barrier();
	return link_is_sealed(link);
}

/* False at a list's end, and if it is damaged: it is then lost from here on. */
static inline bool link_verify(const struct link *link)
{
	if (likely(link_is_sealed(link)))
		return true;
	if (link != LIST_END)
		ashlar_home_misuse("free-list link overwritten after free",
				   link);
	return false;
}

#endif /* ASHLAR_CORE_FREELIST_H */
