# SPDX-License-Identifier: GPL-2.0 OR MIT
# The parts of libashlar-malloc that deal with linkers and the loader.

$(O)/libashlar-malloc.so: $(addprefix $(LIBC)/,marker.o link_order.o sanitizers.o \
	mapped.o)

# It runs before any other library can be called.
$(LIBC)/sanitizers.o: FINAL_CFLAGS += -fno-builtin -fno-sanitize=all

all: $(O)/libashlar-require.a
$(O)/libashlar-require.a: $(LIBC)/require.o
	$(combine)

TARGET_MACROS := $(shell $(CC) $(TOOL_FLAGS) -E -dM -include features.h -x c /dev/null \
	2>/dev/null | grep -ow -e __GLIBC__ -e __x86_64__ -e __aarch64__ | sort -u)

ifneq ($(filter __GLIBC__,$(TARGET_MACROS)),)
# The functions whose symbol versions are newer than glibc 2.17; see old_glibc.c.
NEWER_FUNCTIONS := dlsym dlopen dladdr dladdr1 _dl_sym fstat stat \
	$(addprefix pthread_,create join key_create key_delete setspecific) \
	__isoc23_strtoul __isoc23_strtoull
OLD_GLIBC_FLAGS = $(NEWER_FUNCTIONS:%=-Wl,--wrap=%) $(if $(LINKED_BY_LLD),\
	-Xlinker --push-state -Xlinker --as-needed $(LIBC)/unversioned.so -Xlinker --pop-state)
LINKED_BY_LLD = $(findstring LLD,$(shell $(CC) $(TOOL_FLAGS) -Wl,--version 2>&1))

$(O)/libashlar-malloc.so: $(LIBC)/old_glibc.o $(LIBC)/unversioned.so
$(LIBC)/old_glibc.o: FINAL_CFLAGS += $(if $(LINKED_BY_LLD),-DLINKED_BY_LLD)

# lld takes the versions of weak symbols from the first library that has them,
# even if it then drops that library as not needed.
$(LIBC)/unversioned.so: userspace-shim/lib/libc/linking.mk $(BUILD_SETTINGS)
	$(call say,LD)
	$(Q)printf 'void %s(void) {}\n' $(NEWER_FUNCTIONS) | \
		$(CC) $(TOOL_FLAGS) -w -shared -nostdlib -o $@ -x c -
endif
