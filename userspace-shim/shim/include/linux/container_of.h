/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Finds a structure from a pointer to one of its members. */
#ifndef ASHLAR_SHIM_LINUX_CONTAINER_OF_H
#define ASHLAR_SHIM_LINUX_CONTAINER_OF_H

#include <stddef.h>

#define container_of(pointer, type, member) \
	((type *)((void *)(pointer) - offsetof(type, member)))

#endif /* ASHLAR_SHIM_LINUX_CONTAINER_OF_H */
