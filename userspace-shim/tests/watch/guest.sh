#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The watcher against a real cgroup and a real OOM killer, in guests: make check-watch
# Needs: jq
# shellcheck source=userspace-shim/tests/watch/lib.sh
. "$(dirname "$0")/lib.sh"

variant static-tool LDFLAGS=-static ashlar

in_guest() {
	build_job job -static
	"$top/scripts/vm" --kernel "$1" --no-load --allow-reports --file "$tmp/bin/job" \
		--file "$O/variants/static-tool/ashlar" --file "$O/libashlar-malloc.so" \
		--file "$src/in-guest" -- sh in-guest >output 2>kernel.log
	cat output
	grep '^{' output >json
	# shellcheck disable=SC2016 # They are jq's variables.
	equal "$(jq -s --argjson kernel "$(sed -n 's/^the cgroup counts //p' output)" '
		(.[0].build.peak / $kernel | . > 0.95 and . < 1.05),
		(.[1].build | .oom_kills >= 1 and .free_in == "cgroup" and .jobs_that_fit == 2)
		' json | xargs)" 'true true'
	grep -E '^The OOM killer (ended|struck at the end of) job ' output
}

for kernel in stock-6.1 stock-6.12; do
	scenario "$kernel: the total is the cgroup's, and the OOM killer is named" in_guest $kernel
done
