#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: fakeroot faketime g++ pseudo valgrind
# Ashlar beside tools that wrap libc's functions, or replace the allocator's.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$top/userspace-shim/tests/process
cd "$tmp" || exit
g++ -fno-builtin -c "$sources/every-call.cc" || exit
g++ every-call.o -o plain || exit
g++ every-call.o "$O/libashlar-malloc.a" -o archive || exit

# memcheck COMMAND...: Valgrind finds no error in the program, which comes last.
memcheck() {
	silently "${@:1:$#-1}" valgrind -q --error-exitcode=7 --read-inline-info=no "${@: -1}"
}
check "Valgrind: glibc's malloc" memcheck ./plain
check "Valgrind: ashlar run" memcheck "$O/ashlar" run ./plain
check "Valgrind: the archive" memcheck ./archive

finds_the_mistake() {
	fails "$O/ashlar" run valgrind -q --error-exitcode=7 --read-inline-info=no ./plain mistake 2>report
	grep "inside a block of size 4 free'd" report
}
check "Valgrind still finds a use after delete" finds_the_mistake

# lists WRAPPER...: a pipeline of ordinary programs gives its ordinary output.
lists() {
	equal "$(bounded "$@" sh -c 'seq 200000 | sort -r | tail -n 1' 2>&1)" 1
}

# wrapped WRAPPER...: with Ashlar outside it, and inside it.
wrapped() {
	lists "$@"
	lists "$O/ashlar" run "$@"
	lists "$@" "$O/ashlar" run
	lists "$O/ashlar" run ASHLAR_STATS="$tmp/stats" ASHLAR_STACKS=64K ASHLAR_BACKGROUND=1 "$@"
}

# Its server goes on running until it is told to stop.
under_pseudo() {
	export PSEUDO_PREFIX=/usr PSEUDO_LOCALSTATEDIR=$tmp/pseudo
	trap 'pseudo -S' EXIT
	wrapped pseudo
}
check "pseudo, which wraps syscall()" under_pseudo
check "fakeroot" wrapped fakeroot
check "libfaketime, which wraps the clocks" wrapped faketime '2001-02-03 04:05:06'
