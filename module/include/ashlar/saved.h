/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Saved arenas: files that another process maps and uses at once. */
#ifndef ASHLAR_SAVED_H
#define ASHLAR_SAVED_H

#include <ashlar/arena.h>

ASHLAR_BEGIN_DECLS

#define ASHLAR_LOAD_VERIFY 0x1U

/**
 * ashlar_arena_save() - write an arena to a file
 * @arena: created with %ASHLAR_ARENA_SAVABLE, or loaded; it stays usable
 * @path: the file, which appears in one step once it is on the disk. An old
 *	one passes on its owner, group and permissions.
 * @tag: any number that stands for the layout of the caller's data
 * @root: where a reader is to start: a pointer into @arena, or NULL
 *
 * Pointers into the arena, to the arena itself and to its tables of names will
 * be good after loading. All others, such as those to functions, string
 * literals and C++ virtual tables, will not.
 *
 * Context: Not a signal handler. Nobody may change the arena meanwhile.
 * Return: 0, or a negative errno, with the old file as it was: -EBUSY if the
 * arena has cleanups; -EINVAL if it is not savable, if @root is outside it, or if
 * @path is a device or the like; or the file system's error, such as -ENOSPC.
 */
ASHLAR_API int ashlar_arena_save(struct ashlar_arena *arena, const char *path,
				 uint64_t tag, const void *root);

/**
 * ashlar_arena_load() - map a saved arena at the address where it was built
 * @path: the file, which is trusted as a shared library is. While the arena
 *	lives it may be replaced or removed, but not written to.
 * @tag: must be the one that it was saved with
 * @flags: 0, or %ASHLAR_LOAD_VERIFY to read it all and compare the checksum.
 *	That is always done if the file was written or copied after it was saved.
 * @root: gets the root that it was saved with; may be NULL
 *
 * Pages are read when they are touched. Changes are private to the process
 * until they are saved. The arena is savable, has no limit, and is named after
 * the file in the statistics. ashlar_arena_destroy() unmaps it.
 *
 * Context: Not a signal handler.
 * Return: The arena, or NULL, with nothing changed: EADDRINUSE if its address is
 * taken or does not exist here, ESTALE for another tag, EBADMSG if the file is
 * truncated or damaged, ENOEXEC if it is not a saved arena or of a later version,
 * EINVAL for bad flags, ENOMEM, or the file system's error.
 */
ASHLAR_API struct ashlar_arena *ashlar_arena_load(const char *path,
						  uint64_t tag,
						  unsigned int flags,
						  void **root);

ASHLAR_END_DECLS

#endif /* ASHLAR_SAVED_H */
