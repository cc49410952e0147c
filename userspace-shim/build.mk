# SPDX-License-Identifier: GPL-2.0 OR MIT
# The libraries. Their sources are compiled twice: libashlar may be loaded as a
# plugin, so only libashlar-malloc can use the faster initial-exec TLS.

sources_of = $(wildcard $(shell sed -n 's/^$(1) //p' userspace-shim/lib/sources.list))
CORE_SOURCES := $(sort $(call sources_of,core) $(call sources_of,stats))
# Their large, rarely used tables go last, so that start-up touches few pages.
TABLES_LAST := module/core/alloc/large.c userspace-shim/lib/stats/publish.c \
	       module/core/alloc/cache.c
CORE_SOURCES := $(filter-out $(TABLES_LAST),$(CORE_SOURCES)) $(TABLES_LAST)
API_OBJECTS := $(CORE_SOURCES:%.c=$(O)/obj/api/%.o)
MALLOC_OBJECTS := $(CORE_SOURCES:%.c=$(O)/obj/malloc/%.o)
LIBC := $(O)/obj/malloc/userspace-shim/lib/libc

# $(call remember,NAME) keeps the variable's value in $(SETTINGS)/NAME, which is
# rewritten only when the value changes, so that targets can depend on it.
SETTINGS := $(O)/settings
define remember
$(SETTINGS)/$(1): export SETTING := $$($(1))
ifneq ($$(file <$(SETTINGS)/$(1)),$$($(1)))
$(SETTINGS)/$(1): FORCE
endif
endef

.PHONY: FORCE
$(SETTINGS)/%:
	@mkdir -p $(@D) && printf '%s\n' "$$SETTING" >$@

BUILD_VARIABLES := CC CPPFLAGS CFLAGS LDFLAGS DEBUG
BUILD_SETTINGS := $(BUILD_VARIABLES:%=$(SETTINGS)/%)

# A plain "make install" installs what was built, however that was built.
ifeq ($(MAKECMDGOALS),install)
$(foreach path,$(wildcard $(BUILD_SETTINGS)),\
	$(eval $(notdir $(path)) := $$(file <$(path))))
endif
$(foreach name,$(BUILD_VARIABLES),$(eval $(call remember,$(name))))

# Whatever has been compiled has a dependency file beside it.
COMPILED := $(patsubst %.d,%.o,$(shell find $(O)/obj -name '*.d' 2>/dev/null))
all $(COMPILED): $(BUILD_SETTINGS)

LIBRARY_CFLAGS = $(SHIM_CFLAGS) -include userspace-shim/shim/target.h -fvisibility=hidden \
		 $(if $(filter 1,$(DEBUG)),-DCONFIG_ASHLAR_DEBUG)

# These follow CFLAGS, which may say the opposite. Archives must suit any
# compiler's link, objcopy cannot seal bytecode, and a compiler may add calls to
# malloc after link-time optimisation has dropped it.
FINAL_CFLAGS = -fPIC -fno-lto
$(O)/%.a: override CFLAGS += $(FINAL_CFLAGS)

$(O)/obj/api/%.o: OBJECT_CFLAGS = $(LIBRARY_CFLAGS)
$(O)/obj/api/%.o: %.c $(BUILD_SETTINGS)
	$(compile) $(FINAL_CFLAGS)

# Exceptions pass through operator new, and the compiler must not turn our
# malloc and memset into a call to our calloc.
$(O)/obj/malloc/%.o: OBJECT_CFLAGS = $(LIBRARY_CFLAGS) -ftls-model=initial-exec \
	-DASHLAR_NEVER_UNLOADED
$(LIBC)/%.o: FINAL_CFLAGS += -fexceptions -fno-builtin-malloc
# Aligned, each fast path spans two cache lines instead of three.
$(LIBC)/%.o: FINAL_CFLAGS += -falign-functions=64
$(O)/obj/malloc/%.o: %.c $(BUILD_SETTINGS)
	$(compile) $(FINAL_CFLAGS)

# The shared library's operators are strong, but a program may still replace them.
$(LIBC)/new_strong.o $(LIBC)/new_nothrow.o: FINAL_CFLAGS += -DASHLAR_STRONG_OPERATORS \
	-fsemantic-interposition
$(LIBC)/new_strong.o: userspace-shim/lib/libc/new.c $(BUILD_SETTINGS)
	$(compile) $(FINAL_CFLAGS)

# Binding a call lazily takes 1 to 3 KiB of stack, which a coroutine may not have.
# Only the path of an allocation does without, since each symbol slows start-up.
EAGER_SOURCES := $(filter-out %/price.c %/cache.c,$(wildcard module/core/alloc/*.c \
	module/core/cpu/*.c module/core/slab/*.c userspace-shim/shim/kernel/mm/*.c)) \
	$(patsubst %,userspace-shim/shim/%.c,kernel/os/os kernel/os/vdso kernel/sched/unit \
		kernel/sched/cpu home/fail) userspace-shim/lib/libc/malloc.c
EAGER_OBJECTS := $(foreach kind,api malloc,$(EAGER_SOURCES:%.c=$(O)/obj/$(kind)/%.o))
$(EAGER_OBJECTS): FINAL_CFLAGS += -fno-plt
$(EAGER_OBJECTS): userspace-shim/build.mk

# Only the flags that choose the tools: others would add runtimes or drop code.
TOOL_FLAGS = $(filter --target=% -B% -fuse-ld=%,$(CFLAGS) $(LDFLAGS))
OBJCOPY ?= $(shell $(CC) $(TOOL_FLAGS) -print-prog-name=objcopy)

define combine
$(call say,LD)
$(Q)$(CC) $(TOOL_FLAGS) -r -nostdlib -o $@ $^
endef

# Joins objects into one whose only global names are ashlar_*, so that a static
# link has no clash with a program's own vfree() or spin_lock().
define seal
$(combine)
$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='ashlar_*' $@
endef

# By its section, the sampler tells Ashlar's frames from a program's own.
define mark_code
$(Q)$(OBJCOPY) $(patsubst %,--rename-section %=ashlar_text,.text .text.unlikely) $@
endef

define link_loadable
$(call say,LD)
$(Q)$(CC) $(filter-out -static -static-pie -pie -no-pie,$(CFLAGS) $(LDFLAGS)) \
	-shared -o $@ $(filter %.o,$^) $(LINK_FLAGS)
endef

# Never unloaded: threads that have used it run its code when they exit. Before
# glibc 2.34, threads and dlopen() had libraries of their own.
define link_shared
$(link_loadable) -Wl,-soname,$(@F).$(SOVERSION),-z,nodelete \
	-Wl,--version-script=$(filter %.map,$^) -pthread -ldl
$(Q)ln -sf $(@F) $@.$(SOVERSION)
endef

$(O)/obj/api/ashlar.o: $(API_OBJECTS)
	$(seal)
	$(mark_code)
$(O)/obj/malloc/ashlar.o: $(MALLOC_OBJECTS)
	$(seal)
	$(mark_code)
$(O)/obj/malloc/malloc.o: $(patsubst %.c,$(O)/obj/malloc/%.o,$(call sources_of,malloc))
	$(combine)
	$(mark_code)
$(O)/obj/malloc/new.o: $(patsubst %.c,$(O)/obj/malloc/%.o,\
			   $(subst new_weak,new_static,$(call sources_of,new)))
	$(combine)
	$(mark_code)

$(O)/libashlar.a: $(O)/obj/api/ashlar.o
	$(archive)
$(O)/libashlar-malloc.a: $(addprefix $(O)/obj/malloc/,malloc.o new.o ashlar.o)
	$(archive)

$(O)/libashlar.so: $(API_OBJECTS) userspace-shim/lib/ashlar.map
	$(link_shared)

REPLACEABLE := userspace-shim/lib/libc/replaceable.list
# Two segments instead of four spare every process two mappings and a fault. The
# compiler's start files would only add four symbols to look up.
$(O)/libashlar-malloc.so: private LINK_FLAGS = -Wl,--dynamic-list=$(REPLACEABLE) \
	-nostartfiles -Wl,-z,noseparate-code $(OLD_GLIBC_FLAGS)
$(O)/libashlar-malloc.so: $(addprefix $(LIBC)/,malloc.o new_strong.o new_nothrow.o \
				new_shared.o mallinfo.o atfork_shared.o) $(MALLOC_OBJECTS) \
			  userspace-shim/lib/libc/malloc.map $(REPLACEABLE)
	$(link_shared)

all: $(foreach name,ashlar ashlar-malloc,$(O)/lib$(name).a $(O)/lib$(name).so)
