#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: clang-19 libclang-rt-19-dev g++
# A moment of each fuzzer, from a fixed seed. make fuzz runs them for longer.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

while read -r target runs; do
	check "$runs inputs: $target" userspace-shim/tests/fuzz/run \
		"$target" "$tmp/$target" -seed=1 -runs="$runs"
done <<'END'
settings 50000
files 5000
stacks 3000
perf-script 50000
END
