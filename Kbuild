# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar.ko. ASHLAR_TESTS=m and ASHLAR_BENCH=m add the modules that exercise it.

# module/kernel/ supplies <trace/events/ashlar.h>.
subdir-ccflags-y := -I$(src)/module/include -I$(src)/module -I$(src)/module/kernel

sources := $(sort $(wildcard $(src)/module/core/*/*.c $(src)/module/kernel/*.c))
sources := $(filter-out %/test-exports.c,$(sources))

ccflags-y := -include $(src)/module/kernel/compat.h -include $(src)/module/kernel/inline.h

# gcc would move loads out of the functions that KASAN is told to leave alone.
ccflags-$(CONFIG_KASAN) += $(call cc-option,-fno-ipa-sra)

obj-m := ashlar.o
ashlar-y := $(sources:$(src)/%.c=%.o)

obj-$(ASHLAR_BENCH) += module/bench/
obj-$(ASHLAR_TESTS) += module/tests/

ifdef CONFIG_KUNIT
suites := $(wildcard $(src)/kunit/*-test.c $(src)/kunit/kernel/*-test.c)
ashlar-$(if $(ASHLAR_TESTS),y) += module/kernel/test-exports.o
obj-$(ASHLAR_TESTS) += $(suites:$(src)/%.c=%.o)
endif
