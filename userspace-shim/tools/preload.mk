# SPDX-License-Identifier: GPL-2.0 OR MIT
# The directory through which "ashlar run" names its libraries. It has a folder for
# each value that glibc's loader gives ${PLATFORM}; see common/preload.c.

PRELOAD_DIR := $(O)/ashlar-preload
PRELOADED := libashlar-malloc.so libashlar-gcc.so

ifneq ($(filter __GLIBC__,$(TARGET_MACROS)),)
NATIVE_PLATFORMS := $(if $(filter __x86_64__,$(TARGET_MACROS)),x86_64 haswell xeon_phi) \
	$(if $(filter __aarch64__,$(TARGET_MACROS)),aarch64)
EMPTY_PLATFORMS := $(if $(filter __x86_64__,$(TARGET_MACROS)),i586 i686)
endif

in_folders = $(foreach folder,$(1),$(PRELOADED:%=$(PRELOAD_DIR)/$(folder)/%))
# A shell that reads LD_PRELOAD as code makes ${PLATFORM} empty, hence the last two.
PRELOAD_LINKS := $(call in_folders,$(NATIVE_PLATFORMS)) \
	$(if $(strip $(NATIVE_PLATFORMS)),$(PRELOADED:%=$(PRELOAD_DIR)/%))
PRELOAD_STUBS := $(call in_folders,$(EMPTY_PLATFORMS))

all: $(PRELOAD_LINKS) $(PRELOAD_STUBS)

$(PRELOAD_LINKS): | $(PRELOADED:%=$(O)/%)
	$(Q)mkdir -p $(@D) && ln -sf $(if $(filter $(PRELOAD_DIR),$(@D)),..,../..)/$(@F) $@

# An empty library takes no 32-bit libc to build.
$(PRELOAD_STUBS):
	$(call say,LD)
	$(Q)$(CC) $(TOOL_FLAGS) -m32 -shared -nostdlib -o $@ -x c /dev/null
