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

check "strict: vmalloc blocks get the room that segments do not use" silently \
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

# The process's peak, which sets their share, differs a little from run to run.
filling_does_not_matter() {
	local zeroes ones

	zeroes=$(on priced advice-after-filling 0)
	ones=$(on priced advice-after-filling 1)
	echo "$zeroes KiB, and $ones KiB with ones"
	((zeroes >= 16384 && zeroes >= ones - 4096))
}

if [ -d /sys/kernel/mm/transparent_hugepage ]; then
	# The size of a block, the MiB in all, and the least and most that get them.
	check "warm huge pages are taken" on priced huge-page-share 1000 64 56 80
	check "and still are after rounds of purging" \
		on priced huge-page-share-after-purges 1000 32 40 60
	# Those that are mapped ahead are advised until they are first needed.
	check "cold huge pages are only tried" on priced,cold-huge huge-page-share 1000 64 1 14
	check "a large block takes no more cold ones than it can pay for" \
		on priced,cold-huge huge-page-share $((16 << 20)) 64 1 14
	check "sixteen threads get huge pages" on priced growth-is-advised 16 64
	ASHLAR_HUGEPAGES=never check "control: they get none if told not to" \
		fails on priced growth-is-advised 16 64
	check "so do the children of busy threads" on priced children-get-huge-pages
	check "blocks that are filled with zeroes get as many as any" filling_does_not_matter
	for size in 1000 65536; do
		check_or_skip "a trim frees the rest of a survivor's huge page: $size" \
			on priced trimmed-huge-pages-are-split $size
	done
fi

for system in move-refused move-unmaps move-unmaps,intruder; do
	check "$system: realloc loses nothing, and unmaps only its own" \
		on $system survives-a-failed-move
done
