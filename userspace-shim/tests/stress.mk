# SPDX-License-Identifier: GPL-2.0 OR MIT
# Many threads at once: make soak, and the program for ThreadSanitizer.

STRESS := $(O)/obj/userspace-shim/tests/stress
MINUTES ?= 20

$(O)/tests/soak $(O)/tests/races: private LINK_FLAGS = -pthread
$(O)/tests/soak: $(STRESS)/soak.o $(STRESS)/traffic.o $(O)/libashlar-malloc.a
	$(link)
$(O)/tests/races: $(STRESS)/races.o $(STRESS)/traffic.o $(O)/libashlar.a
	$(link)

.PHONY: soak
soak: $(O)/tests/soak ## threads, forks and limits for MINUTES=20: is memory flat?
	@ASHLAR_LIMIT=128M $< $$(awk 'BEGIN { print ARGV[1] * 60 }' '$(MINUTES)')
