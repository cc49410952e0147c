# SPDX-License-Identifier: GPL-2.0 OR MIT
# make bench. Documentation/benchmarks/running.rst describes the parts and variables.

.PHONY: bench bench-programs bench-threads
bench-programs: $(O)/bench/workload $(O)/bench/libempty.so

# Without this the compiler pairs off malloc and free, and drops both.
$(O)/obj/userspace-shim/bench/workload.o: OBJECT_CFLAGS += -fno-builtin
$(O)/bench/workload: private LINK_FLAGS = -pthread
$(O)/bench/workload: $(O)/obj/userspace-shim/bench/workload.o
	$(link)

$(O)/obj/userspace-shim/bench/empty.o: OBJECT_CFLAGS += -fPIC
$(O)/bench/libempty.so: private LINK_FLAGS = -shared
$(O)/bench/libempty.so: $(O)/obj/userspace-shim/bench/empty.o
	$(link)

# The malloc library, with its locks and its calls that change mappings counted.
COUNTED := spin_lock spin_unlock os_map os_try_unmap os_advise_huge os_fence_threads
$(O)/bench/libsharing.so: private LINK_FLAGS = $(COUNTED:%=-Wl,--wrap=%) -pthread -ldl
$(O)/bench/libsharing.so: $(O)/obj/malloc/userspace-shim/bench/sharing.o $(MALLOC_OBJECTS) \
		$(addprefix $(LIBC)/,malloc.o new_strong.o new_nothrow.o new_shared.o)
	$(link_loadable)

bench-threads: ## race threaded programs on every core, and count what they share
	@$(MAKE) -s bench PARTS='thread-tools thread-programs sharing'

BENCH_PARTS = $(filter-out api,$(PARTS))

# The recipe reads these from its environment, where they need no quoting.
bench: export PEERS := $(PEERS)
bench: export TABLES := $(TABLES)
bench: ## race Ashlar against its peers, and write the tables and chart
	@scripts/need gcc libc6-dev python3 libjemalloc2 libmimalloc2.0 \
		libtcmalloc-minimal4 python3-matplotlib \
		$(if $(filter split%,$(PARTS)),linux-perf libc6-dbg)
	@$(MAKE) -s -j$$(nproc) all bench-programs cliffs-programs \
		$(O)/bench/libsharing.so
ifneq ($(strip $(PARTS)),api)
	@python3 -B userspace-shim/bench/bench.py --build $(O) \
		--tables "$$TABLES" --peers "$$PEERS" --only '$(ONLY)' \
		--rounds '$(ROUNDS)' $(CORES:%=--cores '%') $(BENCH_PARTS)
endif
ifneq ($(filter api,$(PARTS)),)
	@$(MAKE) -s bench-api
endif
