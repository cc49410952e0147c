#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# A build that the OOM killer ends finishes with --memory auto: make check-budget
# shellcheck source=userspace-shim/tests/budget/lib.sh
. "$(dirname "$0")/lib.sh"

variant static-tool LDFLAGS=-static ashlar

in_guest() {
	"$top/scripts/vm" --kernel "$1" --no-load --allow-reports --file "$tmp/bin/job" \
		--file "$O/variants/static-tool/ashlar" --file "$O/libashlar-malloc.so" \
		--file "$src/in-guest" -- sh in-guest >output 2>err
	cat output
	some_waited
	equal "$(xargs <output)" 'plain: killed first: identical second: identical'
}

for kernel in stock-6.1 stock-6.12; do
	scenario "$kernel: a build that is killed at -j16 finishes in a budget" in_guest $kernel
done
