# SPDX-License-Identifier: GPL-2.0 OR MIT

.PHONY: bench-stacks
bench-stacks: all ## race ASHLAR_STACKS beside jemalloc's profiler and heaptrack
	@userspace-shim/bench/stacks $(O) $(PARTS)
