# SPDX-License-Identifier: GPL-2.0 OR MIT
# The ashlar command.

TOOL_OBJECTS := $(patsubst %.c,$(O)/obj/%.o,$(wildcard userspace-shim/tools/*.c))

all: $(O)/ashlar

$(TOOL_OBJECTS): OBJECT_CFLAGS += -DASHLAR_TOOL_VERSION='"$(VERSION)"' \
	-DASHLAR_SOVERSION=$(SOVERSION)

$(O)/ashlar: private LINK_FLAGS = -lm
$(O)/ashlar: $(TOOL_OBJECTS)
	$(link)
