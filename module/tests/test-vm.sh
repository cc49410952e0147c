#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# scripts/vm passes on what the guest says, and every kind of trouble in the
# guest fails the run.
# Needs: qemu-system-x86 busybox-static cpio python3 linux-source-6.12 xz-utils
# Needs: bc bison flex libelf-dev pahole
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

# exits STATUS MESSAGE COMMAND...
exits() {
	local status=0

	"${@:3}" >"$tmp/out" 2>"$tmp/err" || status=$?
	cat "$tmp/out" "$tmp/err"
	equal $status "$1"
	grep -q -e "$2" "$tmp/out" "$tmp/err"
}

sabotage() {
	run_suites --memory 128 --cpus 1 --file "$built/module/tests/sabotage.ko" \
		-- "parameters=how=$1 sh suites.sh ./sabotage.ko"
}

own_tree() {
	# shellcheck disable=SC2016 # The guest must get it as it is.
	local word='it'\''s $HOME; *'

	# shellcheck disable=SC2016
	exits 42 '^to stderr$' scripts/vm --kernel "$kdir" --memory 256 --cpus 3 \
		--one-thread \
		--param limit=8M -- sh -c 'echo "$1"; nproc; seq 2000
			cat /sys/module/ashlar/parameters/limit >/dev/null &&
			echo to stderr >&2 && exit 42' sh "$word"
	equal "$(cat "$tmp/out")" "$(echo "$word" && echo 3 && seq 2000)"
}

# breakpoint_at BYTE: the guest logs a breakpoint, with BYTE in memory there.
breakpoint_at() {
	vm --memory 256 --cpus 1 -- "echo '<2>Oops: int3: 0000 [#1] SMP' >/dev/kmsg
		echo '<2>Code: 00 $1 <5a> 48' >/dev/kmsg"
}

stale_code() {
	exits 125 'vm: QEMU ran stale code' breakpoint_at eb
	equal "$(grep -c 'ran stale code' "$tmp/err")" 2
	exits 125 'vm: the kernel reported: Oops: int3' breakpoint_at cc
	exits 125 'vm: QEMU ran stale code' scripts/vm --kernel "$kdir" --memory 256 --cpus 1 -- \
		"echo '<2>watchdog: BUG: soft lockup in text_poke_bp' >/dev/kmsg"
}

use_kernel debug
check "a KASAN report fails" exits 125 'vm: .*KASAN: slab-out-of' sabotage kasan
check "sleeping in atomic context fails" exits 125 'vm: .*sleeping' sabotage sleep
# The guest outlives this report, and so leaves results.
check "a lockdep report fails" exits 125 'vm: .*circular locking' sabotage lockdep
check "a sound suite passes" suite_passed sabotage.sabotage
check "a failed expectation fails" exits 1 'FAILED.*fail' suite_passed sabotage.failing
check "a suite that only skips fails" exits 1 'skipped: 1' suite_passed sabotage.skipping
check "a suite that never ran fails" exits 1 'never ran' suite_passed sabotage.absent

# The rest needs no checker, and this kernel boots sooner.
use_kernel stock-6.12
check "the command's words, output and status pass through" own_tree
check "a panic fails" exits 125 'vm: .*panic.*sysrq' \
	vm --memory 256 --cpus 1 -- 'echo c >/proc/sysrq-trigger'
check "a stall fails, and a slow NMI handler does not" exits 125 'vm: .*INFO: task' \
	vm --memory 256 --cpus 1 -- 'echo "<2>INFO: NMI handler (f) took too long to run" >/dev/kmsg
		echo "<2>INFO: task f:1 blocked" >/dev/kmsg'
check "only a breakpoint that QEMU made up gets a second boot" stale_code
check "a hang fails" exits 124 'still ran after' vm --cpus 1 --timeout 1 -- sleep 3600
check "a file that is no module fails" \
	exits 125 'cannot load ./LICENSE' vm --memory 256 --cpus 1 --module LICENSE -- true
check "an unknown kernel is refused" exits 125 "'6.12' is not" scripts/vm --kernel 6.12
check "a bad number is refused" exits 125 'takes a number' scripts/vm --cpus two
