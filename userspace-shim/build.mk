# SPDX-License-Identifier: GPL-2.0 OR MIT
# The libraries. Their sources are compiled twice: libashlar may be loaded as a
# plugin, so only libashlar-malloc can use the faster initial-exec TLS.

CORE_SOURCES := $(sort $(wildcard module/core/*.c userspace-shim/kernel/*.c \
				  userspace-shim/api/*.c))
API_OBJECTS := $(CORE_SOURCES:%.c=$(O)/obj/api/%.o)
MALLOC_OBJECTS := $(CORE_SOURCES:%.c=$(O)/obj/malloc/%.o)
LIBC := $(O)/obj/malloc/userspace-shim/libc

LIBRARY_CFLAGS = $(SHIM_CFLAGS) -fPIC -fvisibility=hidden \
		 $(if $(filter 1,$(DEBUG)),-DCONFIG_ASHLAR_DEBUG)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

$(O)/obj/api/%.o: OBJECT_CFLAGS = $(LIBRARY_CFLAGS)
$(O)/obj/api/%.o: %.c
	$(compile)

# Exceptions pass through operator new, and the compiler must not turn our
# malloc and memset into a call to our calloc.
$(O)/obj/malloc/%.o: OBJECT_CFLAGS = $(LIBRARY_CFLAGS) -ftls-model=initial-exec
$(LIBC)/%.o: OBJECT_CFLAGS += -fexceptions -fno-builtin-malloc
$(O)/obj/malloc/%.o: %.c
	$(compile)

# Joins objects into one whose only global names are ashlar_*, so that a static
# link has no clash with a program's own vfree() or spin_lock().
define seal
$(call say,LD)
$(Q)$(CC) -r -nostdlib -o $@ $^
$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='ashlar_*' $@
endef

define combine
$(call say,LD)
$(Q)$(CC) -r -nostdlib -o $@ $^
endef

# Never unloaded: threads that have used it run its code when they exit.
define link_shared
$(call say,LD)
$(Q)$(CC) $(CFLAGS) $(filter-out -static%,$(LDFLAGS)) -shared -o $@ $^ \
	-Wl,-soname,$(@F).$(SOVERSION),-z,nodelete $(LINK_FLAGS)
$(Q)ln -sf $(@F) $@.$(SOVERSION)
endef

$(O)/obj/api/ashlar.o: $(API_OBJECTS)
	$(seal)
$(O)/obj/malloc/ashlar.o: $(MALLOC_OBJECTS)
	$(seal)
$(O)/obj/malloc/malloc.o: $(LIBC)/malloc.o $(LIBC)/mallinfo.o
	$(combine)
$(O)/obj/malloc/new.o: $(LIBC)/new.o $(LIBC)/new_static.o
	$(combine)

$(O)/libashlar.a: $(O)/obj/api/ashlar.o
	$(archive)
$(O)/libashlar-malloc.a: $(addprefix $(O)/obj/malloc/,malloc.o new.o ashlar.o)
	$(archive)

$(O)/libashlar.so: $(API_OBJECTS)
	$(link_shared)
$(O)/libashlar-malloc.so: $(addprefix $(LIBC)/,malloc.o new.o new_shared.o mallinfo.o) \
			  $(MALLOC_OBJECTS)
	$(link_shared)

all: $(foreach name,ashlar ashlar-malloc,$(O)/lib$(name).a $(O)/lib$(name).so)
