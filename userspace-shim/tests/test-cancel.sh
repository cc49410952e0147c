#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# As in glibc, nothing in the malloc family acts on a pending cancellation.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# survives [VARIABLE=VALUE]...
survives() {
	env "$@" "$tmp/pending" 2>stderr.txt
	grep 'in use bytes' stderr.txt
}

check 'the program builds' gcc -fno-builtin -pthread -o "$tmp/pending" \
	userspace-shim/tests/cancel/pending.c
scenario 'glibc' survives
scenario 'Ashlar' survives LD_PRELOAD="$O/libashlar-malloc.so"
scenario 'Ashlar with statistics' survives LD_PRELOAD="$O/libashlar-malloc.so" ASHLAR_STATS=s
scenario 'Ashlar with stacks' survives LD_PRELOAD="$O/libashlar-malloc.so" ASHLAR_STATS=s \
	ASHLAR_STACKS=4K
