# SPDX-License-Identifier: GPL-2.0 OR MIT
# $(O)/kunit runs the suites of kunit/ natively.

KUNIT_RUNNER := $(patsubst %.c,$(O)/obj/api/%.o,$(wildcard userspace-shim/tests/kunit/*.c))
KUNIT_SUITES := $(patsubst %.c,$(O)/obj/api/%.o,$(sort $(wildcard kunit/*-test.c)))

$(O)/kunit: LINK_FLAGS = -pthread
$(O)/kunit: $(KUNIT_SUITES) $(KUNIT_RUNNER) $(API_OBJECTS)
	$(link)
