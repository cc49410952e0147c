# SPDX-License-Identifier: GPL-2.0 OR MIT
# The parts of libashlar-malloc that deal with linkers and the loader.

$(O)/libashlar-malloc.so: $(addprefix $(LIBC)/,marker.o link_order.o sanitizers.o \
	mapped.o)

# It runs before any other library can be called.
$(LIBC)/sanitizers.o: FINAL_CFLAGS += -fno-builtin -fno-sanitize=all

all: $(O)/libashlar-require.a
$(O)/libashlar-require.a: $(LIBC)/require.o
	$(combine)
