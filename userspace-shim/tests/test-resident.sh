#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The statistics of the whole process: its resident set, and how it ended.
# Needs: jq g++ time
# shellcheck source=userspace-shim/tests/stats/lib.sh
. "$(dirname "$0")/stats/lib.sh"

build_programs() {
	build_user gcc "$user" "$O/libashlar-malloc.a"
	build_user gcc "$user-shared" "$O/libashlar-malloc.so" -Wl,-rpath,"$O"
}

# near KEY BYTES MIB
near() {
	holds ".$1 - $2 | fabs <= $3 * $MiB"
}

after_sigkill() {
	killed touch "$@" rss kill >truth
	read -r true_peak true_rss _ <truth
	near peak_rss "$true_peak" 5
	near rss "$true_rss" 5
}

untouched() {
	"$user" take 1 $((500 * MiB))
	"$user" touch take 20 $MiB
	holds ".ashlar_at_peak > 19 * $MiB and .ashlar_at_peak < .peak_rss and .peak < 30 * $MiB"
	equal "$(query ".[1] | .peak > 500 * $MiB and .ashlar_at_peak < 8 * $MiB")" true
}

large_parent() {
	"$user" touch take 100 $MiB exec take 1 16
	equal "$(query ".[1].peak_rss < 10 * $MiB")" true
}

no_thread() {
	equal "$("$user-shared" touch take 1 $((100 * MiB)) take 10000 2000 rss | cut -d' ' -f3)" 1
}

first_thread_exits() {
	equal "$(bounded "$user" take 1 $((100 * MiB)) pthread_exit)" flushed
}

# ends STATE VERB...
ends() {
	rm -rf s
	"$user" "${@:2}" || true
	holds ".state == \"$1\" and (.exec | not)"
}

only_exit_is_known() {
	ends exited take 1 16
	ends exited end quick_exit /bin/sh
	ends unknown end _exit /bin/sh
	ends unknown end execv /bin/sh
	ends unknown vfork kill
	"$ashlar" stat s | grep '^unknown: killed, or left by _exit() or exec; it may have grown'
}

only_allocation_is_replaced() {
	nm --defined-only "$O"/libashlar-malloc.{so,a} >symbols
	grep -w malloc symbols
	fails grep -E ' (_[eE]xit|f?exec[lv].*)$' symbols
}

a_real_gcc() {
	echo '#include <map>
	      #include <string>' >unit.cc
	"$ashlar" run -- time -f %M -o kib g++ -c unit.cc
	holds '.command[0] | endswith("cc1plus")'
	near peak_rss "$(cat kib) * 1024" 1
	holds '.collected_at_peak > .ashlar_at_peak and .collected_at_peak + .ashlar_at_peak < .peak_rss'
	equal "$(query '.[1:] | map(.collected_at_peak) | add')" 0
	"$ashlar" stat s | grep 'GCC GC'
}

check 'the programs build' build_programs
scenario 'SIGKILL among small blocks' after_sigkill take 50000 2000
scenario 'SIGKILL after the heap was freed and built again' \
	after_sigkill take 50000 2000 free take 20000 2000
scenario 'memory that is never touched does not rank' untouched
scenario 'a peak from before exec is not inherited' large_parent
scenario 'statistics start no thread' no_thread
scenario 'a thread may outlive the first' first_thread_exits
scenario 'a process knows of no end but exit()' only_exit_is_known
scenario '_exit() and exec are left to libc' only_allocation_is_replaced
scenario "gcc's collected heap" a_real_gcc
