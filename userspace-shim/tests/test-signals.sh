#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: g++ musl-tools
# Signal handlers that fork or exit in the middle of a call, and real-time forks.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

build_alone "$O"/contract/{plain,shared,static,stand-in}
variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all contract/{plain,shared,static}
glibc=$O
# shellcheck disable=SC2034 # Read as ${!libc}.
musl=$O/variants/musl
seed=${SEED:-1}

# In the order of contract/signals.c.
actions=(exits forks 'exits, and destructors allocate' 'exits among threads'
	'forks among threads')

# interrupt LABEL ACTIONS RUNS COMMAND...
interrupt() {
	local action

	for action in $2; do
		check "$1: a handler ${actions[action]}" \
			bounded "${@:4}" interrupted "$action" "$seed" "$3"
	done
}

# signals LABEL ACTIONS COMMAND...
signals() {
	group "$1" signals bounded "${@:3}"
	interrupt "$1" "$2" 8 "${@:3}"
	check_or_skip "$1: real-time-fork-does-not-spin" \
		bounded "${@:3}" real-time-fork-does-not-spin
}

all=${!actions[*]}
signals "glibc's malloc" '0 1' "$glibc/contract/plain"
for libc in glibc musl; do
	signals "$libc, preloaded" "$all" \
		env LD_PRELOAD="${!libc}/libashlar-malloc.so" "${!libc}/contract/plain"
	for link in shared static; do
		signals "$libc, $link" "$all" "${!libc}/contract/$link"
	done
done
interrupt "at locks and system calls" "$all" 40 env STAND_IN= "$O/contract/stand-in"
interrupt ASHLAR_STATS "$all" 20 env ASHLAR_STATS="$tmp/stats" "$glibc/contract/shared"
interrupt "ASHLAR_STATS, at locks and system calls" "$all" 20 \
	env ASHLAR_STATS="$tmp/stats" STAND_IN= "$O/contract/stand-in"
for link in shared static; do
	interrupt "ASHLAR_STACKS, $link" "$all" 10 \
		env ASHLAR_STATS="$tmp/stats" ASHLAR_STACKS=64K "$glibc/contract/$link"
done
interrupt ASHLAR_BACKGROUND '0 2 3' 20 env ASHLAR_BACKGROUND=1 "$glibc/contract/shared"

g++ -c -o "$tmp/objects.o" userspace-shim/tests/contract/static-objects.cc || exit

# static_objects LINK_ARGUMENT...
static_objects() {
	g++ -o "$tmp/objects" "$tmp/objects.o" "$@"
	bounded "$tmp/objects" 40
	ASHLAR_STATS=$tmp/stats bounded "$tmp/objects" 40
}
check "C++, shared: a handler exits, and static objects are destroyed" \
	static_objects -L"$O" -Wl,-rpath,"$O" -lashlar-malloc
check "C++, static: a handler exits, and static objects are destroyed" \
	static_objects -static "$O/libashlar-malloc.a"
