# SPDX-License-Identifier: GPL-2.0 OR MIT
# make toolchain and bench-toolchain. See Documentation/guide/static-toolchain.rst.

MUSL_ARCHIVE := $(O)/musl/libashlar-malloc.a

# Flags that were meant for the system's compiler stay out of the toolchain.
define build_for_musl
@scripts/need gcc libc6-dev musl-tools
@$(MAKE) -s -j$$(nproc) O=$(O)/musl CC=musl-gcc CPPFLAGS= LDFLAGS= CFLAGS='-O2 -g' \
	$(MUSL_ARCHIVE)
endef

# "make install" has a default prefix of its own, which is the system's.
TOOLCHAIN_PREFIX = $(if $(filter file,$(origin prefix)),$(PREFIX),$(prefix))

.PHONY: toolchain bench-toolchain
toolchain: export DESTINATION = $(or $(TOOLCHAIN_PREFIX),$(O)/toolchain)
toolchain: ## a static musl clang and lld on Ashlar, into prefix=build/toolchain; hours
	@scripts/toolchain/build --cost "$$DESTINATION"
	$(build_for_musl)
	@scripts/toolchain/build "$$DESTINATION" $(MUSL_ARCHIVE)

BENCH_TOOLCHAIN = python3 -B userspace-shim/bench/toolchain.py --build $(O) \
	--ashlar $(MUSL_ARCHIVE) --tables "$$TABLES" --archives "$$ARCHIVES" \
	--only "$$ONLY" --rounds "$$ROUNDS" --parts "$$PARTS"

bench-toolchain: export TABLES := $(TABLES)
bench-toolchain: ## race that toolchain against musl's malloc, ARCHIVES and Debian's
	@scripts/toolchain/build --cost $(O)/bench/toolchain
	@echo 'All the races take about 75 minutes on two cores.'
	@scripts/need python3 binutils clang-19 lld-19
	$(build_for_musl)
	@$(MAKE) -s -j$$(nproc) $(O)/ashlar
	@$(BENCH_TOOLCHAIN)
