/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The profile in the memory of the module that this code is linked into. */
#ifndef ASHLAR_PROFILE_MODULE_H
#define ASHLAR_PROFILE_MODULE_H

#include "raw.h"

/* Each starts the page after a section; see module.c. */
extern const char ashlar_counters_fence[];
extern const char ashlar_bitmap_fence[];

/* Whether the counters and the bitmap share no page with anything else. */
bool ashlar_module_is_aligned(void);

/* Moves them onto the paged @part of @fd, or back into private memory. */
int ashlar_module_map(int fd, const struct raw_part *part);
int ashlar_module_unmap(void);

/* The version word of its profile. */
uint64_t ashlar_module_version(void);

/* Forgets the counts, but not the values. */
void ashlar_module_blank(void);

/* Appends the profile, packed. Without @values its value records are empty. */
void ashlar_module_image(struct buffer *out, bool values);

/* Adds @part to the profile. Returns false if it is another module's. */
bool ashlar_module_absorb(const struct raw_part *part);

#endif /* ASHLAR_PROFILE_MODULE_H */
