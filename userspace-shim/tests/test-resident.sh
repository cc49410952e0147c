#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The statistics of the whole process: its resident set, and how it ended.
# Needs: jq g++ time musl-tools
# shellcheck source=userspace-shim/tests/stats/lib.sh
. "$(dirname "$0")/stats/lib.sh"

variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all

build_programs() {
	build_user gcc "$user" "$O/libashlar-malloc.a"
	build_user gcc "$user-shared" "$O/libashlar-malloc.so" -Wl,-rpath,"$O"
	build_user gcc "$user-static" "$O/libashlar-malloc.a" -static
	build_user musl-gcc "$user-musl" "$O/variants/musl/libashlar-malloc.a" -static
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

# How soon the watcher runs is up to the scheduler, so this waits for it.
unannounced() {
	start "$@" rss pause
	for _ in {1..300}; do
		[ "$(query ".[0].peak_rss < $peak - $MiB")" = true ] || break
		sleep 0.1
	done
	stop
	near peak_rss "$peak" 1
	holds ".state == \"abrupt\" and .peak_rss > 100 * $MiB"
}

own_mapping() {
	local program=$user-shared

	user=$ashlar unannounced run "$program" map $((100 * MiB))
	holds ".ashlar_at_peak < $MiB"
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

no_needless_thread() {
	equal "$("$user" touch take 10000 2000 rss | cut -d' ' -f3)" 1
}

first_thread_exits() {
	equal "$(bounded "$user" take 1 $((100 * MiB)) pthread_exit)" flushed
}

ordinary_ends() {
	local how

	for how in _exit _Exit quick_exit exec{l,lp,le,v,vp,ve} fexecve "${@:2}"; do
		rm -rf s
		"$user$1" end "$how" /bin/sh kill
		holds ".state == \"exited\" and .exec == (\"$how\" | contains(\"exec\"))"
		(unset ASHLAR_STATS && "$user$1" end "$how" /bin/sh kill)
	done
}

false_ends() {
	killed end execv /absent end execlp /absent vfork kill
	holds '.state == "abrupt" and (.exec | not)'
}

other_stand_ins() {
	echo 'int execv(void) { _exit(42); }' | gcc -w -shared -fPIC -xc - -o other.so
	for program in "$user" "$user-shared"; do
		LD_PRELOAD="$O/libashlar-malloc.so:$PWD/other.so" "$program" end execv /bin/sh ||
			echo $?
	done | xargs | grep -x '42 42'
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
scenario 'one large block, filled without another call' unannounced touch take 1 $((100 * MiB))
scenario 'the same in a forked child' unannounced fork touch take 1 $((100 * MiB))
scenario "the program's own mapping" own_mapping
scenario 'memory that is never touched does not rank' untouched
scenario 'a peak from before exec is not inherited' large_parent
scenario 'a process that cannot grow unseen gets no thread' no_needless_thread
scenario 'the watcher does not outlive the program' first_thread_exits
scenario '_exit() and exec are ordinary ends: shared' ordinary_ends -shared execvpe
scenario '_exit() and exec are ordinary ends: the archive' ordinary_ends ''
scenario '_exit() and exec are ordinary ends: static glibc' ordinary_ends -static
scenario '_exit() and exec are ordinary ends: static musl' ordinary_ends -musl execvpe
scenario "a failed exec and a vfork child's _exit() are no ends" false_ends
scenario "other libraries' stand-ins for exec are still called" other_stand_ins
scenario "gcc's collected heap" a_real_gcc
