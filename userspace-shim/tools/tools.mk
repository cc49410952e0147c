# SPDX-License-Identifier: GPL-2.0 OR MIT
# The ashlar command.

TOOL_OBJECTS := $(patsubst %.c,$(O)/obj/%.o,$(filter-out userspace-shim/tools/gcc/%, \
	$(wildcard userspace-shim/tools/*.c userspace-shim/tools/*/*.c)))

all: $(O)/ashlar

$(TOOL_OBJECTS): OBJECT_CFLAGS += -DASHLAR_SOVERSION=$(SOVERSION)

# The table of stacks is the core's, and has the kernel's types.
$(O)/obj/userspace-shim/tools/stacks/read.o: OBJECT_CFLAGS += $(SHIM_CFLAGS)

$(O)/ashlar: private LINK_FLAGS = -lm -ldl
# Only the library's parsers: all of it would obey ASHLAR_STATS itself.
$(O)/ashlar: $(TOOL_OBJECTS) \
	     $(patsubst %,$(O)/obj/api/userspace-shim/lib/format/%-format.o,counter stats)
	$(link)

# What "ashlar run" preloads besides the allocator.
all: $(O)/libashlar-gcc.so

# It has its own copies of the system calls, which bind their imports lazily.
GCC_OBJECTS := $(addprefix $(O)/obj/userspace-shim/,tools/gcc/collector.o \
	tools/gcc/ranges.o shim/kernel/os/os.o shim/kernel/os/vdso.o)
$(filter %/os.o %/vdso.o,$(GCC_OBJECTS)): OBJECT_CFLAGS = $(LIBRARY_CFLAGS)
$(GCC_OBJECTS): override CFLAGS += $(FINAL_CFLAGS)
# Every process of a build loads it, and pays 2% of a small one's time for each
# mapping. So RELRO, which is one more, is left to LDFLAGS. The compiler's start
# files would only add four symbols to look up.
$(O)/libashlar-gcc.so: private LINK_FLAGS = -nostartfiles -Wl,-z,noseparate-code \
	$(if $(findstring relro,$(LDFLAGS)),,-z norelro)
$(O)/libashlar-gcc.so: $(GCC_OBJECTS) $(O)/obj/api/userspace-shim/shim/kernel/mm/price.o
	$(link_loadable)

.PHONY: check-watch
check-watch: ## ashlar heap against a cgroup and the OOM killer, in guests; not part of check
	$(call run_tests,userspace-shim/tests/watch/guest.sh)

.PHONY: check-budget
check-budget: ## --memory auto against the OOM killer, in guests; not part of check
	$(call run_tests,userspace-shim/tests/budget/guest.sh)
