# SPDX-License-Identifier: GPL-2.0 OR MIT
# The benchmark of arenas, interning and ashlar-collapse. With PARTS=..., it runs
# only those that api/main.cpp names so, and leaves the manual's table alone.

BENCH_API_SOURCES := $(wildcard userspace-shim/bench/api/*.cpp)
BENCH_API_OBJECTS := $(BENCH_API_SOURCES:%.cpp=$(O)/obj/%.o)

$(BENCH_API_OBJECTS): $(O)/obj/%.o: %.cpp
	$(call say,CXX)
	$(Q)$(CXX) -std=c++17 -O2 -DNDEBUG -Wall -Wextra -MMD -MP \
		-Imodule/include -isystem $$(llvm-config-19 --includedir) \
		-c -o $@ $<

$(O)/bench/libphases.a: userspace-shim/bench/api/phases.rs \
			$(wildcard userspace-shim/rust/src/*.rs)
	$(call say,RUSTC)
	$(Q)rustc --edition 2021 -C opt-level=3 --crate-type rlib --crate-name ashlar \
		--out-dir $(@D) userspace-shim/rust/src/lib.rs
	$(Q)rustc --edition 2021 -C opt-level=3 --crate-type staticlib \
		--extern ashlar=$(@D)/libashlar.rlib -o $@ $<

$(O)/bench/api: $(BENCH_API_OBJECTS) $(O)/bench/libphases.a $(O)/libashlar.a
	$(call say,LD)
	$(Q)$(CXX) -o $@ $^ -pthread -ldl \
		$$(llvm-config-19 --link-static --ldflags --libs support)

.PHONY: bench-api
bench-api: export TABLES := $(TABLES)
bench-api: ## race arenas, interning and ashlar-collapse against their peers
	@scripts/need g++ llvm-19-dev rustc
	@$(MAKE) -s $(O)/bench/api $(O)/ashlar-collapse
	@GLIBC_TUNABLES=glibc.malloc.hugetlb=1 $(O)/bench/api \
		$$(llvm-config-19 --includedir)/llvm $(O)/ashlar-collapse $(PARTS) \
		>$(O)/bench/api.txt
	@cat $(O)/bench/api.txt
	@$(if $(PARTS),,mkdir -p "$$TABLES" && cp $(O)/bench/api.txt "$$TABLES")
