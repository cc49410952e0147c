# SPDX-License-Identifier: GPL-2.0 OR MIT
# For pkg-config: one object under an archive's name, so that -l links all of it.
# Build systems would part --whole-archive from the library.

$(O)/libashlar-profile-whole.a: $(PROFILE_OBJECTS)
	$(combine)

all: $(O)/libashlar-profile-whole.a
