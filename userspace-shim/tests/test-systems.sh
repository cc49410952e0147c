#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The malloc contract on other systems, through a stand-in for kernel/os/os.c.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

build_alone "$O/contract/stand-in"

# on TRAITS ARGUMENT...
on() {
	STAND_IN=$1 "$O/contract/stand-in" "${@:2}"
}

for system in 16k 64k 39-bit,no-hints no-madvise,no-extras fake-madvise; do
	group $system calls on $system
done
for system in 16k 64k; do
	check "$system: trim-gives-memory-back" on $system trim-gives-memory-back
	check "$system: growing-a-huge-block" on $system growing-a-huge-block
done
check "fake-madvise: phases-reuse-memory" on fake-madvise phases-reuse-memory

numbers='120 200 1048576 65536'
group strict limit on strict
group strict,64k limit on strict,64k
# Aligning a mapping by trimming it takes 64 MiB to spare, and so does a move.
numbers='60 200 1048576 65536' group strict,no-hints limit on strict,no-hints

check "strict: huge blocks get the room that segments do not use" silently \
	on strict runs-out-and-recovers 170 200 $((45 << 20)) $((180 << 20)) 1000

check "39-bit: 500 GiB can be had, then NULL, then again" silently \
	on 39-bit runs-out-and-recovers 450000 524288 $((1 << 30)) $((3 << 30))
check "39-bit: twenty-gib-untouched" on 39-bit twenty-gib-untouched

for name in tiny-process two-hundred-threads twenty-gib-untouched \
	trim-gives-memory-back; do
	check "thp-always: $name" on thp-always $name
done

# The numbers are the size and count of the blocks of each later request.
check "unused memory decays, under large requests" \
	on fast-clock unused-memory-decays 100000 2
check "unused memory decays, under many small ones" \
	on fast-clock unused-memory-decays 200 2000

if [ -d /sys/kernel/mm/transparent_hugepage ]; then
	# The size of a block, the MiB in all, and the least and most that get them.
	check "warm huge pages are taken" on priced huge-page-share 1000 64 56 70
	check "and still are after rounds of purging" \
		on priced huge-page-share-after-purges 1000 32 40 54
	check "cold huge pages are only tried" on priced,cold-huge huge-page-share 1000 64 1 10
	check "a large block takes no more cold ones than it can pay for" \
		on priced,cold-huge huge-page-share $((16 << 20)) 64 1 10
	check "a system that has none to give is seldom asked" \
		on priced,none-huge huge-page-share 1000 64 1 10
	check "a small heap in a long-running process takes none" \
		on priced,long-running huge-page-share 1000 16 0 1
	check "none are taken if it cannot be seen what is filled" \
		on priced,no-extras huge-page-share 1000 16 0 1
fi
for system in thp-always 64k; do
	ASHLAR_HUGEPAGES=never check "$system: large blocks are faulted in while they get used" \
		on $system faulting-ahead
done

for system in move-refused move-unmaps move-unmaps,intruder; do
	check "$system: realloc loses nothing, and unmaps only its own" \
		on $system survives-a-failed-move
done
