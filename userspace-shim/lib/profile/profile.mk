# SPDX-License-Identifier: GPL-2.0 OR MIT
# libashlar-profile.a goes into shared libraries too, a hidden copy in each.

PROFILE_OBJECTS := $(patsubst %.c,$(O)/obj/%.o,$(wildcard userspace-shim/lib/profile/*.c))

$(PROFILE_OBJECTS): OBJECT_CFLAGS = -fPIC -fvisibility=hidden

$(O)/libashlar-profile.a: $(PROFILE_OBJECTS)
	$(archive)

all: $(O)/libashlar-profile.a

.PHONY: bench-profile
bench-profile: all bench-programs ## the cost of profiles in files
	@userspace-shim/bench/profile $(O)
