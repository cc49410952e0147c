# SPDX-License-Identifier: GPL-2.0 OR MIT
# The programs of the malloc contract, one for each way of linking.

CONTRACT_DIR := $(O)/obj/userspace-shim/tests/contract
CONTRACT_OBJECTS := $(addprefix $(CONTRACT_DIR)/,main.o calls.o lifetime.o \
						 limit.o memory.o advice.o \
						 background.o footprint.o \
						 sandbox.o signals.o space.o \
						 threads.o work.o)

# The compiler must neither drop these calls nor object to them.
$(CONTRACT_OBJECTS): OBJECT_CFLAGS = -fno-builtin -Wno-unused-parameter \
	-Wno-deprecated-declarations -Wno-unused-result

$(O)/contract/%: private LINK_FLAGS = -pthread

$(O)/contract/plain: $(CONTRACT_OBJECTS)
	$(link)

$(O)/contract/plain-static: $(CONTRACT_OBJECTS)
	$(link) -static

$(O)/contract/shared: $(CONTRACT_OBJECTS) $(O)/libashlar-malloc.so
	$(link) -L$(O) -Wl,-rpath,$(O) -lashlar-malloc

$(O)/contract/archive: $(CONTRACT_OBJECTS) $(O)/libashlar-malloc.a
	$(link)

$(O)/contract/static: $(CONTRACT_OBJECTS) $(O)/libashlar-malloc.a
	$(link) -static

$(O)/contract/stand-in: $(CONTRACT_OBJECTS) $(CONTRACT_DIR)/stand-in.o \
			$(LIBC)/malloc.o $(LIBC)/mallinfo.o \
			$(filter-out %/kernel/os/os.o,$(MALLOC_OBJECTS))
	$(link) -static -Wl,--wrap=spin_lock,--wrap=spin_unlock,--wrap=mutex_lock

$(O)/contract/refuse: $(CONTRACT_DIR)/refuse.o
	$(link)

# For the tests that link the amalgamation themselves.
$(O)/contract/cases.o: $(CONTRACT_OBJECTS)
	$(combine)
