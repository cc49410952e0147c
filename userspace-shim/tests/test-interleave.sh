#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Who owns a slab, and who has a heap: both protocols under every interleaving,
# and with bugs planted in them.
# CALLS='2 2 2' searches further.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

src=userspace-shim/tests/interleave
flags=(-std=gnu11 -D_GNU_SOURCE -O2 -Wall -Werror -fno-strict-aliasing
	-Imodule/include -Iuserspace-shim/shim/include -Imodule -Imodule/core/cpu)

instrument=(-fsanitize=thread --param tsan-instrument-func-entry-exit=0)

gcc "${flags[@]}" -c $src/scheduler.c -o "$tmp/scheduler.o" || exit
gcc "${flags[@]}" -c $src/ownership.c -o "$tmp/ownership.o" || exit
# The owner's side of that protocol is inline, and so in the model.
gcc "${flags[@]}" "${instrument[@]}" -c $src/percpu.c -o "$tmp/percpu.o" || exit

# Binding a symbol lazily would overflow a CPU's stack.
build_from() {
	gcc "${flags[@]}" -Wno-error "${instrument[@]}" -c "$1" -o "$tmp/subject.o"
	gcc "$tmp"/{"$model",scheduler,subject}.o -Wl,-z,now -o "$tmp/model"
}

# sound CALLS...
sound() {
	local calls

	build_from "module/core/cpu/$model.c" || exit
	for calls; do
		# shellcheck disable=SC2086 # Three numbers.
		check "$model: three CPUs make up to $calls calls" "$tmp/model" $calls
		sed 's/^/# /' "$tmp/check.log"
	done
}

# planted SED_SCRIPT FINDING
planted() {
	sed "$1" "module/core/cpu/$model.c" >"$tmp/planted.c"
	fails cmp -s "module/core/cpu/$model.c" "$tmp/planted.c"
	build_from "$tmp/planted.c"
	fails "$tmp/model" "${planted_calls[@]}" >"$tmp/out"
	cat "$tmp/out"
	grep -E "bug: .*($2)" "$tmp/out"
}

model=ownership planted_calls=(2 1 1)
sound "${CALLS:-1 1 1}" '2 2 0'
check "found: a remote list emptied by a plain store" planted \
	's/= atomic_xchg(.*/= remote_read(slab).word;\
	 atomic_set(\&slab->remote, (union remote){ .state = state }.word);/' 'lost'
check "found: a dead slab adopted" planted \
	's/old.state == SLAB_DEAD/false/' 'discarded|not free'
check "found: a slab let go only after it is full" planted \
	'/so let go first/ { n; d }
	 s/return \(take_lists(slab, SLAB_FULL)\)/void *p = \1; slab_unlist(bin, slab); return p/' \
	'lost|discarded|miscounts|wild'
check "found: a free missed while a slab is being shared" planted \
	'/empty = new.count == slab->capacity/d' 'stays'
check "found: a dead slab unlisted without the lock" planted \
	'/spin_.*(&slab->pool->lock/d' 'discarded'
check "found: a slab listed as sparse after it was adopted" planted \
	'/^\t\told = remote_read(slab);$/d' 'lost|discarded|miscounts|wild|not end'
check "found: a slab that is full while it is searched" planted \
	's/take_lists(slab, SLAB_OWNED)/take_lists(slab, SLAB_FULL)/' \
	'lost|discarded|miscounts|wild|not end'

model=percpu planted_calls=(1 2 1)
flags+=(-Dspin_lock=world_lock -Dspin_unlock=world_unlock)
sound "${CALLS:-2 2 2}"
check "found: a heap seized inside its CPU's local lock" planted \
	's/!ashlar_home_sync_cpu(cpu)/false/' 'two at once|destroyed'
check "found: a heap seized on the strength of an earlier revocation" planted \
	's/state->sweep == sweep/true/' 'two at once|destroyed'
check "found: a heap that stays revoked as it is attached" planted \
	'0,/WRITE_ONCE(state->revoked, NULL)/ { //d }' 'two at once|destroyed'
check "found: a revoked heap forgotten by a second revocation" planted \
	's/if (state->heap != NO_HEAP) {/{/' 'lost'
check "found: a heap changing hands without the lock" planted \
	'/spin_.*(&revoke_lock/d' 'two at once|destroyed|lost'
