#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The ownership protocol under every interleaving, and with bugs planted in it.
# CALLS='2 2 2' searches further.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

source=module/core/cpu/ownership.c
flags=(-std=gnu11 -D_GNU_SOURCE -O2 -Wall -Werror -fno-strict-aliasing
	-Imodule/include -Iuserspace-shim/include -Imodule -Imodule/core/cpu)

for name in protocol scheduler; do
	gcc "${flags[@]}" -c "userspace-shim/tests/interleave/$name.c" \
		-o "$tmp/$name.o" || exit
done

# Binding a symbol lazily would overflow a CPU's stack.
build_from() {
	gcc "${flags[@]}" -Wno-error -fsanitize=thread -c "$1" -o "$tmp/subject.o" \
		--param tsan-instrument-func-entry-exit=0
	gcc "$tmp"/{protocol,scheduler,subject}.o -Wl,-z,now -o "$tmp/protocol"
}

# planted SED_SCRIPT FINDING
planted() {
	sed "$1" $source >"$tmp/planted.c"
	fails cmp -s $source "$tmp/planted.c"
	build_from "$tmp/planted.c"
	fails "$tmp/protocol" 2 1 1 >"$tmp/out"
	cat "$tmp/out"
	grep -E "bug: .*($2)" "$tmp/out"
}

build_from $source || exit
for calls in "${CALLS:-1 1 1}" '3 3 0'; do
	# shellcheck disable=SC2086 # Three numbers.
	check "three CPUs make up to $calls calls" "$tmp/protocol" $calls
	sed 's/^/# /' "$tmp/check.log"
done

check "found: a remote list emptied by a plain store" planted \
	's/remote.word = atomic_xchg(/remote = remote_read(slab); atomic_set(/' 'lost'
check "found: a dead slab adopted" planted \
	's/old.state == SLAB_DEAD/false/' 'discarded|not free'
check "found: a slab let go only after it is full" planted \
	'/so let go first/ { n; d }
	 s/^\tif (!first)$/\tslab_unlist(bin, slab);\n&/' \
	'lost|discarded|miscounts|wild'
check "found: a free missed while a slab is being shared" planted \
	'/empty = new.count == slab->capacity/d' 'stays'
check "found: a dead slab unlisted without the lock" planted \
	'/spin_.*(&slab->pool->lock/d' 'discarded'
