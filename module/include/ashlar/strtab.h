/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Interning: one copy of each name, so that names compare by address. */
#ifndef ASHLAR_STRTAB_H
#define ASHLAR_STRTAB_H

#include <ashlar/arena.h>

ASHLAR_BEGIN_DECLS

struct ashlar_strtab;

/**
 * ashlar_strtab_create() - make an empty table of names
 * @arena: holds the table and its names
 *
 * The table lives and dies with @arena. Rewinding past its creation, or past
 * any call of ashlar_intern() on it, ends it: give a table its own arena.
 *
 * Context: As for ashlar_arena_alloc(). Asks the system for a random seed.
 * Return: The table, or NULL (EINVAL, ENOMEM).
 */
ASHLAR_API struct ashlar_strtab *
ashlar_strtab_create(struct ashlar_arena *arena);

/**
 * ashlar_intern() - find a name in a table, or add it
 * @table: the table
 * @bytes: the name, which may contain NULs and need not end with one
 * @len: its length, which is less than 4 GiB
 *
 * A name that is already there allocates nothing.
 *
 * Context: As for ashlar_arena_alloc(), but a table has one user at a time,
 * whatever the flags of its arena.
 * Return: The table's copy, with a NUL added: equal bytes give the same pointer.
 * Or NULL (ENOMEM, EOVERFLOW), and the table stays usable.
 */
ASHLAR_API const char *ashlar_intern(struct ashlar_strtab *table,
				     const char *bytes, size_t len);

/**
 * ashlar_strtab_find() - find a name in a table without adding it
 * @table: the table
 * @bytes: the name
 * @len: its length
 *
 * Context: Any, by any number of users at once while no one interns.
 * Return: The table's copy, or NULL if there is none; errno is left alone.
 */
ASHLAR_API const char *ashlar_strtab_find(const struct ashlar_strtab *table,
					  const char *bytes, size_t len);

/**
 * ashlar_strtab_count() - the number of names in a table
 * @table: the table
 *
 * Context: As for ashlar_strtab_find().
 * Return: The count, which is the id that the next new name will get.
 */
ASHLAR_API uint32_t ashlar_strtab_count(const struct ashlar_strtab *table);

/**
 * ashlar_strtab_name() - the name that has an id
 * @table: the table
 * @id: counting up from 0 goes through the names in the order of their adding
 *
 * Context: As for ashlar_strtab_find().
 * Return: The table's copy, or NULL past the last; errno is left alone.
 */
ASHLAR_API const char *ashlar_strtab_name(const struct ashlar_strtab *table,
					  uint32_t id);

/**
 * ashlar_interned_len() - the length of an interned name
 * @interned: from ashlar_intern()
 *
 * Context: Any, also while others intern.
 * Return: The length in bytes, without the added NUL.
 */
ASHLAR_API size_t ashlar_interned_len(const char *interned);

/**
 * ashlar_interned_id() - the number of an interned name
 * @interned: from ashlar_intern()
 *
 * Context: Any, also while others intern.
 * Return: 0 for the first name added to its table, 1 for the second, and so on.
 */
ASHLAR_API uint32_t ashlar_interned_id(const char *interned);

/**
 * ashlar_interned_data() - the user's word of an interned name
 * @interned: from ashlar_intern()
 *
 * It can lead from a name to its declaration, say, with no second look-up.
 *
 * Context: Any, also while others intern. The table never touches the word.
 * Return: The word's address, which never changes. The word is NULL at first.
 */
ASHLAR_API void **ashlar_interned_data(const char *interned);

ASHLAR_END_DECLS

#endif /* ASHLAR_STRTAB_H */
