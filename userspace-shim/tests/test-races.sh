#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: clang-19 libclang-rt-19-dev
# Threads: under ThreadSanitizer, in a debug build, and a short soak.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

tsan=$O/variants/tsan debug=$O/variants/debug-threads
O=$tsan build CC=clang-19 CFLAGS='-O1 -g -fsanitize=thread' "$tsan/tests/races"
O=$debug build DEBUG=1 "$debug/tests/races"
build "$O/tests/soak"

silent() {
	"$@" >"$tmp/out" 2>&1 || echo "status $?" >>"$tmp/out"
	head -n 40 "$tmp/out"
	[ ! -s "$tmp/out" ]
}

# So few rounds say nothing of resident memory, so that verdict is left out.
soak() {
	ASHLAR_LIMIT=64M "$O/tests/soak" 0.1 2>&1 | tee "$tmp/out" || true
	grep '^held: flat' "$tmp/out"
	grep '^all freed and trimmed: 0\.[01]' "$tmp/out"
}

check "ThreadSanitizer: frees across threads, thread churn and trimming" \
	silent env TSAN_OPTIONS=halt_on_error=1 "$tsan/tests/races"
check "the same with migration, lock order and heap checks" \
	silent "$debug/tests/races"
check "ten rounds of the soak" soak
