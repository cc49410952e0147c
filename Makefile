# SPDX-License-Identifier: GPL-2.0 OR MIT
# The user-space build and the project's commands. Kbuild builds the module.

VERSION := $(shell sed -n 's/^.define ASHLAR_VERSION_[A-Z]* //p' \
		   module/include/ashlar/version.h | paste -sd. -)
SOVERSION := 0

O ?= build
override O := $(abspath $(O))
CFLAGS ?= -O2 -g
# The benchmarks write here, and "make embed-tables" copies from here into the manual.
TABLES ?= $(O)/bench/tables

# Flags of every user-space object. Only code that is written against the
# kernel's API also gets SHIM_CFLAGS.
BASE_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Imodule/include -MMD -MP
SHIM_CFLAGS = -Iuserspace-shim/shim/include -Imodule -fno-strict-aliasing \
	      -Wno-unused-parameter

# V=1 shows whole commands.
Q = $(if $(V),,@)
say = @mkdir -p $(@D)$(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,; \
	printf '  %-7s %s\n' $(1) $(@:$(O)/%=%))

define compile
$(call say,CC)
$(Q)$(CC) $(BASE_CFLAGS) $(OBJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<
endef

define link
$(call say,LD)
$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(LINK_FLAGS)
endef

define archive
$(call say,AR)
$(Q)rm -f $@ && $(AR) rcs $@ $^
endef

.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules

.PHONY: all check check-user check-kernel check-builtin check-amalgamation clean help version
all: ## the libraries and tools, into build/ or O=DIR

$(O)/obj/%.o: %.c
	$(compile)

include userspace-shim/build.mk
include $(sort $(wildcard userspace-shim/*/*.mk userspace-shim/*/*/*.mk scripts/*.mk scripts/*/*.mk))
-include $(shell find $(O)/obj -name '*.d' 2>/dev/null)

KERNEL_TESTS := $(sort $(wildcard module/tests/test-*.sh))
USER_TESTS := $(sort $(wildcard userspace-shim/tests/test-*.sh))
SCRIPT_TESTS := $(sort $(wildcard scripts/test-*.sh))

# A test script names its Debian packages on lines that start "# Needs:".
define run_tests
@scripts/need gcc libc6-dev $$(sed -n 's/^# Needs://p' $(1))
@$(MAKE) -s -j$$(nproc) all
@O=$(O) scripts/run-tests $(1)
endef

check: ## every test, in the kernel and user space, and the linters
	$(call run_tests,$(KERNEL_TESTS) $(SCRIPT_TESTS) $(USER_TESTS))

check-user: ## the user-space tests
	$(call run_tests,$(USER_TESTS))

check-kernel: ## the tests that boot a kernel
	$(call run_tests,$(KERNEL_TESTS))

check-builtin: ## kunit.py on a kernel with Ashlar built in; not part of check
	$(call run_tests,module/tests/builtin.sh)

check-amalgamation: ## ashlar.c with each compiler, libc and LTO; not part of check
	$(call run_tests,userspace-shim/tests/vendoring/matrix.sh)

clean: ## remove the build directory
	$(if $(filter $(O)/%,$(CURDIR)/),$(error O=$(O) holds the sources))
	rm -rf $(O)

version: ## print the number of this release
	@echo $(VERSION)

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | sort | expand -t 16
