#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: clang-19 libclang-rt-19-dev
# The KUnit suites, natively: as released, under ASan and UBSan, and as DEBUG=1.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

# run_suites NAME MAKE_ARGUMENT...
run_suites() {
	local name=$1 dir=$O/variants/$1

	shift
	O=$dir build "$@" "$dir/kunit"
	"$dir/kunit" | sed "s/ok - /&$name: /" || echo "not ok - $name: exit status"
}

# Earlier suites warm the allocator up, which a later one must not rely on.
run_alone() {
	local kunit=$O/variants/plain/kunit suite run

	sed -n 's/^SUPPORT_SUITE("\(.*\)".*/\1/p' kunit/*-test.c \
		userspace-shim/tests/kunit/*-test.c | while read -r suite; do
		check "alone: $suite" env ASHLAR_SEED=2 "$kunit" "$suite"
	done
	# Where segments land, and which blocks are huge, differs from run to run.
	for run in 1 2 3; do
		check "alone: shim-pages from seed 1, run $run" \
			env ASHLAR_SEED=1 "$kunit" shim-pages
	done
}

run_suites plain
run_alone
run_suites asan CC=clang-19 \
	CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
run_suites debug DEBUG=1
