# SPDX-License-Identifier: GPL-2.0 OR MIT
# The fuzzers. tests/fuzz/run builds them, with the flags that they need.

FUZZ_TARGETS := settings files stacks perf-script
FUZZ_SECONDS ?= 60

$(O)/tests/fuzz-settings: $(O)/obj/api/userspace-shim/tests/fuzz/settings.o \
	$(filter-out %/kernel/os/params.o,$(API_OBJECTS))
	$(link)

$(O)/tests/fuzz-files: private LINK_FLAGS = -lm
$(O)/tests/fuzz-files: $(addprefix $(O)/obj/userspace-shim/,tests/fuzz/files.o \
	lib/counters/counters.o lib/format/counter-format.o lib/format/stats-format.o \
	$(patsubst %,tools/common/%.o,job json svg text) \
	$(patsubst %,tools/stat/%.o,jobs json parse record summary table timeline trace words))
	$(link)

$(O)/obj/userspace-shim/tests/fuzz/stacks.o: OBJECT_CFLAGS += $(SHIM_CFLAGS)
$(O)/tests/fuzz-stacks: $(addprefix $(O)/obj/,userspace-shim/tests/fuzz/stacks.o \
	$(patsubst %,userspace-shim/tools/common/%.o,json svg text) $(patsubst %.c,%.o, \
	$(filter-out %/symbolize.c %/exports.c,$(wildcard userspace-shim/tools/stacks/*.c))))
	$(link)

$(O)/tests/fuzz-perf-script: $(addprefix $(O)/obj/userspace-shim/, \
	tests/fuzz/perf-script.o examples/collapse/perf-script.o)
	$(link)

.PHONY: fuzz
fuzz: ## libFuzzer on each parser, for FUZZ_SECONDS=60
	@scripts/need clang-19 libclang-rt-19-dev g++
	@for target in $(FUZZ_TARGETS); do \
		echo "fuzzing $$target"; \
		O=$(O) userspace-shim/tests/fuzz/run $$target $(O)/corpus/$$target \
			-verbosity=0 -print_final_stats=1 \
			-max_total_time=$(FUZZ_SECONDS) || exit; \
	done
