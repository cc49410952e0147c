# SPDX-License-Identifier: GPL-2.0 OR MIT
# make bench-cliffs. Documentation/benchmarks/allocator.rst describes the variables.

CLIFFS := $(O)/obj/userspace-shim/bench/cliffs
CLIFFS_PROBES := $(O)/bench/libcliffs-peak.so $(O)/bench/libcliffs-stopwatch.so

.PHONY: bench-cliffs cliffs-programs
cliffs-programs: $(O)/bench/cliffs-workload $(CLIFFS_PROBES)

# Without this the compiler drops calls to malloc, and writes before a free.
$(CLIFFS)/%.o: OBJECT_CFLAGS += -fno-builtin
$(O)/bench/cliffs-workload: private LINK_FLAGS = -pthread -ldl -lm
$(O)/bench/cliffs-workload: $(CLIFFS)/workload.o $(CLIFFS)/words.o
	$(link)

$(CLIFFS)/peak.o $(CLIFFS)/stopwatch.o: OBJECT_CFLAGS += -fPIC -ftls-model=initial-exec
$(CLIFFS_PROBES): private LINK_FLAGS = -ldl
$(CLIFFS_PROBES): $(O)/bench/libcliffs-%.so: $(CLIFFS)/%.o
	$(link_loadable)

# Part of a sweep does not replace the table of a whole one, unless TABLES is given.
CLIFFS_PARTIAL = $(PARTS)$(ONLY)$(WORKLOAD)$(MEASURES)$(LIBRARY)
CLIFFS_TABLES = $(if $(and $(CLIFFS_PARTIAL),$(filter file,$(origin TABLES))),,$(TABLES))

# The recipe reads its variables from the environment, where they need no quoting.
bench-cliffs: export TABLES_WANTED = $(CLIFFS_TABLES)
bench-cliffs: ## look for programs that are much slower or larger than on glibc
	@scripts/need gcc libc6-dev python3 libjemalloc2 libmimalloc2.0
	@$(MAKE) -s -j$$(nproc) $(O)/libashlar-malloc.so cliffs-programs
	@PYTHONPATH=userspace-shim/bench python3 -B -m cliffs --build $(O) \
		$${SEED:+"--seed=$$SEED"} $${COUNT:+"--count=$$COUNT"} \
		--parts="$$PARTS" --only="$$ONLY" --workload="$$WORKLOAD" \
		--measures="$$MEASURES" --library="$$LIBRARY" \
		--tables="$$TABLES_WANTED" $(if $(LIST),--list)
