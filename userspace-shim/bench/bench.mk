# SPDX-License-Identifier: GPL-2.0 OR MIT
# make bench. Documentation/benchmarks.rst describes the parts and variables.

.PHONY: bench bench-programs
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
