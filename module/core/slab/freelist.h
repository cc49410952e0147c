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

/* ashlar_init() sets the secret last, so it also says whether that has run. */
extern unsigned long ashlar_secret __read_mostly;

/*
 * Every free list ends in this link. It has no seal, so one test finds both the
 * end of a list and damage to it.
 */
extern const struct link ashlar_list_end;
#define LIST_END ((struct link *)&ashlar_list_end)

static __always_inline void link_set(struct link *link, struct link *next)
{
	ashlar_poke(&link->next, (unsigned long)next ^ ashlar_secret);
	ashlar_poke(&link->seal, (unsigned long)next + (unsigned long)link);
}

/*
 * Clears the link of an object that is handed out. That breaks the seal, and
 * hides the secret from the program.
 */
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
 * Tells what link_is_sealed() does, but faster for an object that is live. The
 * program may just have stored a small field in it, and a wider load would have
 * to wait for that store. So one byte of each word is compared first.
 */
static __always_inline bool link_is_freed(const struct link *link)
{
	u8 next = LOW_BYTE(link->next) ^ LOW_BYTE(ashlar_secret);

	if (likely((u8)(next + (unsigned long)link) != LOW_BYTE(link->seal)))
		return false;
	/* The barrier keeps the wide loads out of the common case. */
	barrier();
	return link_is_sealed(link);
}

/*
 * Returns false at the end of a list. It also does for a damaged link, which it
 * reports; the rest of that list is then lost.
 */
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
