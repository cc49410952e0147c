# SPDX-License-Identifier: GPL-2.0 OR MIT
# Outside a kernel tree this builds ashlar.ko, and ASHLAR_TESTS=m and
# ASHLAR_BENCH=m add the modules that exercise it. Inside, module/Kconfig decides.

# Kernels differ in what $(src) is relative to.
top := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
objects = $(patsubst $(top)/%.c,%.o,$(sort $(wildcard $(addprefix $(top)/,$(1)))))

ifdef KBUILD_EXTMOD
CONFIG_ASHLAR := m
CONFIG_ASHLAR_KUNIT_TEST := $(if $(CONFIG_KUNIT),$(ASHLAR_TESTS))
endif

# module/kernel/ supplies <trace/events/ashlar.h>.
subdir-ccflags-y := -I$(top)/module/include -I$(top)/module -I$(top)/module/kernel

ccflags-y := -include $(top)/module/kernel/compat.h -include $(top)/module/kernel/inline.h

# gcc would move loads out of the functions that KASAN is told to leave alone.
ccflags-$(CONFIG_KASAN) += $(call cc-option,-fno-ipa-sra)

obj-$(CONFIG_ASHLAR) := ashlar.o
ashlar-y := $(filter-out %/test-exports.o,$(call objects,module/core/*/*.c module/kernel/*.c))
ashlar-$(if $(CONFIG_ASHLAR_KUNIT_TEST),y) += module/kernel/test-exports.o

# The fault suite needs settings that only a shell can make.
suites := $(call objects,kunit/*-test.c kunit/kernel/*-test.c)
obj-$(CONFIG_ASHLAR_KUNIT_TEST) += $(filter-out $(if $(KBUILD_EXTMOD),,%/fault-test.o),$(suites))

obj-$(ASHLAR_BENCH) += module/bench/
obj-$(ASHLAR_TESTS) += module/tests/
