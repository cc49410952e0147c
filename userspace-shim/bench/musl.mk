# SPDX-License-Identifier: GPL-2.0 OR MIT

.PHONY: bench-musl
bench-musl: export TABLES := $(TABLES)
bench-musl: ## time a static musl dtc with and without Ashlar, and write the table
	@scripts/need gcc libc6-dev musl-tools flex bison
	@$(MAKE) -s -j$$(nproc) CC=musl-gcc O=$(O)/bench/musl \
		$(O)/bench/musl/libashlar-malloc.a
	@userspace-shim/bench/musl $(O)/bench/musl $(ROUNDS) >$(O)/bench/musl/table
	@mkdir -p "$$TABLES" && tee "$$TABLES/musl.txt" <$(O)/bench/musl/table
