# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar-collapse. The programs in guide/ are built by their test.

COLLAPSE_SOURCES := $(wildcard userspace-shim/examples/collapse/*.c)

all: $(O)/ashlar-collapse

$(O)/ashlar-collapse: private LINK_FLAGS = -pthread
$(O)/ashlar-collapse: $(COLLAPSE_SOURCES:%.c=$(O)/obj/%.o) $(O)/libashlar.a
	$(link)
