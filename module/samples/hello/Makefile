# SPDX-License-Identifier: GPL-2.0 OR MIT
# Copy this directory anywhere. Then: make ASHLAR=CHECKOUT [KDIR=DIRECTORY]

ASHLAR ?= ../../..
KDIR ?= $(shell $(ASHLAR)/scripts/kernel stock-6.12)

# Written by "make module" in the checkout, for the same KDIR.
SYMVERS ?= $(ASHLAR)/build/Module.symvers

.PHONY: modules clean
modules: $(SYMVERS)
modules clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) ASHLAR=$(abspath $(ASHLAR)) \
		KBUILD_EXTRA_SYMBOLS=$(abspath $(SYMVERS)) $@

$(SYMVERS):
	$(error $@ is missing: run "make module KDIR=$(KDIR)" in $(ASHLAR))
