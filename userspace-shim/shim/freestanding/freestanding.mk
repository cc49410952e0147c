# SPDX-License-Identifier: GPL-2.0 OR MIT
# libashlar-freestanding.a: the core's arenas and interning, without libc.

FREESTANDING_SOURCES := $(wildcard userspace-shim/shim/freestanding/*.c) \
	$(filter-out %/registry.c %/printf.c,$(wildcard module/core/arena/*.c))
FREESTANDING_OBJECTS := $(FREESTANDING_SOURCES:%.c=$(O)/obj/freestanding/%.o)
TARGET_CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))

# These come last, to undo whatever in CFLAGS would call a runtime. Without
# optimisation, compilers copy structures by calling memcpy.
FREESTANDING_CFLAGS := -O2 -ffreestanding -fPIC -fno-lto -fno-stack-protector \
	-fno-sanitize=all -fno-profile-arcs -U_FORTIFY_SOURCE \
	$(if $(filter aarch64,$(TARGET_CPU)),-mno-outline-atomics)

ifeq ($(filter-out x86_64 aarch64,$(TARGET_CPU)),)
all: $(O)/libashlar-freestanding.a
endif

$(FREESTANDING_OBJECTS): OBJECT_CFLAGS += $(SHIM_CFLAGS) \
	-include userspace-shim/shim/freestanding/prelude.h
$(FREESTANDING_OBJECTS): override CFLAGS := \
	$(filter-out --coverage,$(CFLAGS)) $(FREESTANDING_CFLAGS)
$(FREESTANDING_OBJECTS): $(O)/obj/freestanding/%.o: %.c
	$(compile)

$(O)/libashlar-freestanding.a: $(FREESTANDING_OBJECTS)
	$(archive)
