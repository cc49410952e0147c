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

run_suites plain
run_suites asan CC=clang-19 \
	CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
run_suites debug DEBUG=1
