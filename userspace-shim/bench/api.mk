# SPDX-License-Identifier: GPL-2.0 OR MIT
# The benchmark of arenas, interning and ashlar-collapse.

BENCH_API_SOURCES := $(wildcard userspace-shim/bench/api/*.cpp)
BENCH_API_OBJECTS := $(BENCH_API_SOURCES:%.cpp=$(O)/obj/%.o)

$(BENCH_API_OBJECTS): $(O)/obj/%.o: %.cpp
	$(call say,CXX)
	$(Q)$(CXX) -std=c++17 -O2 -DNDEBUG -Wall -Wextra -MMD -MP \
		-Imodule/include -isystem $$(llvm-config-19 --includedir) \
		-c -o $@ $<

$(O)/bench/api: $(BENCH_API_OBJECTS) $(O)/libashlar.a
	$(call say,LD)
	$(Q)$(CXX) -o $@ $^ -pthread \
		$$(llvm-config-19 --link-static --ldflags --libs support)

.PHONY: bench-api
bench-api: export TABLES ?= Documentation/benchmarks
bench-api: ## race arenas, interning and ashlar-collapse against their peers
	@scripts/need g++ llvm-19-dev
	@$(MAKE) -s $(O)/bench/api $(O)/ashlar-collapse
	@$(O)/bench/api $$(llvm-config-19 --includedir)/llvm \
		$(O)/ashlar-collapse >$(O)/bench/api.txt
	@mkdir -p "$$TABLES" && tee "$$TABLES/api.txt" <$(O)/bench/api.txt
