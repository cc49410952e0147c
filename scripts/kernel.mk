# SPDX-License-Identifier: GPL-2.0 OR MIT

KDIR ?= /lib/modules/$(shell uname -r)/build

# Those of the caller's settings that are meant for kbuild.
KBUILD_SETTINGS = $(foreach name,LLVM ARCH CROSS_COMPILE CC W C V, \
	$(if $(filter command line,$(origin $(name))),$(name)='$($(name))'))

.PHONY: module demo bench-kernel check-latest check-arm64
module: ## ashlar.ko and Module.symvers, for the running kernel or KDIR=DIR
	@test -f '$(KDIR)/Makefile' || { \
		echo 'No kernel headers in $(KDIR). Install them, or try'; \
		echo '  make module KDIR=$$(scripts/kernel stock-6.12)'; \
		exit 1; } >&2
	@built=$$(O=$(O) scripts/kernel-module '$(KDIR)' $(KBUILD_SETTINGS)) && \
		cp "$$built/ashlar.ko" "$$built/Module.symvers" $(O)
	@echo '  LD [M]  $(O:$(CURDIR)/%=%)/ashlar.ko'

demo: ## race a real compile against glibc, then load the module in a guest
	@O=$(O) scripts/demo

bench-kernel: ## race Ashlar against SLUB in a guest
	@O=$(O) scripts/kernel-bench

check-latest: ## the module on the kernel of Debian's unstable; not part of check
	@O=$(O) scripts/run-tests module/tests/latest.sh

check-arm64: ## the module in an arm64 guest; not part of check
	@O=$(O) scripts/run-tests module/tests/arm64.sh
