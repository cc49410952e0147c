#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The bounds on resident memory and on work that the caller did not ask for.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

build_alone "$O"/contract/{plain,stand-in}
K=1024 M=$((1 << 20))

# on TRAITS ARGUMENT...: huge pages are warm, so that all that may be are taken.
on() {
	STAND_IN=priced,stopped-clock,$1 "$O/contract/stand-in" "${@:2}"
}

# near_glibc TRAITS ARGUMENT...: at most a half and 16 MiB more.
near_glibc() {
	local theirs ours

	theirs=$("$O/contract/plain" "${@:2}")
	ours=$(on "$@")
	echo "$ours KiB, and $theirs with glibc"
	((ours > 0 && ours <= theirs * 3 / 2 + 16 * K))
}

# compare ARGUMENT...
compare() {
	check "near glibc: $*" near_glibc '' "$@"
}

# holds ARGUMENT...
holds() {
	check "$*" on '' "$@"
}

for size in $((64 * K)) $((256 * K)) $M $((5 * M)) $((96 * M)); do
	for name in sparse-{tables,stacks,after-dense,between-dense} stacks-with-guards; do
		compare "$name" "$size"
	done
	holds sparse-tables-recycled "$size"
done
# Larger blocks get huge pages there with glibc too.
for size in $((64 * K)) $((256 * K)) $M; do
	for name in sparse-{tables,stacks,after-dense}; do
		check "near glibc, thp-always: $name $size" near_glibc thp-always "$name" "$size"
	done
done

compare pool-after-untouched-block 4096
# A child inherits its parent's peak from getrusage(), and must not go by that.
under_large_parent() {
	local alone child

	alone=$(on '' "$@")
	# shellcheck disable=SC2016 # Perl expands these.
	child=$(STAND_IN=priced,stopped-clock perl -e \
		'$big = "x" x (300 << 20); exit !!system @ARGV' "$O/contract/stand-in" "$@")
	echo "$child KiB, and $alone alone"
	((child > 0 && child <= alone + 5 * K))
}
for size in $((50 * K)) $((300 * K)); do
	check "under a large parent: sparse-stacks $size" under_large_parent sparse-stacks $size
done
compare many-tables 3000

compare thread-pool 256 100
compare thread-pool 500 10
compare thread-pool 32 1000
compare consumer-pool 2 2000
compare consumer-pool 32 1000
compare trim-with-survivors 256 1000
compare trim-with-survivors 64 2000
compare trim-with-survivors 3000 30
compare trim-with-survivors 100000 10
for threads in 1 16; do
	holds trim-with-idle-threads $threads
	compare phase-after-idle-threads $threads
done
for one_in in 100 1000; do
	holds survivors-pin-only-their-pages $one_in
done
compare large-block-after-rounds $((40 * M))
for mib in 1 30; do
	compare block-grows-past-32-mib $mib 0
	compare block-grows-past-32-mib $mib 1
done

for size in 9000 $((64 * K)) $((300 * K)); do
	holds buffer-leaves-the-bins-alone $size
done
for buffers in 1 2 3; do
	holds varying-buffers-take-no-lock $buffers $((200 * K))
done
compare results-between-buffers 84 184
compare results-between-buffers 40 120
holds random-frees-share-few-slabs 48
holds random-frees-share-few-slabs 248
for size in 48 546 3000 20000; do
	holds small-rounds-keep-their-slabs $size
done
for size in 1000 $((100 * K)) $((3 * M)) $((24 * M)); do
	# Small pages, so that a fault stands for a page.
	ASHLAR_HUGEPAGES=never holds rounds-refault-one-piece $size 0
	ASHLAR_HUGEPAGES=never holds rounds-refault-one-piece $size 1
done
check "rounds, with cold huge pages" on cold-huge rounds-refault-one-piece 1000 1
holds sparse-rounds-that-line-up $((256 * K))
holds unused-tables-are-not-read $((30 * M))
holds unused-tables-are-not-read $((32 * M))
holds huge-scratch-costs-one-fault 0
holds huge-scratch-costs-one-fault $((400 * M))
holds stripes-go-back-in-pieces 1024 512
holds stripes-go-back-in-pieces $((40 * K)) 1
holds stripes-go-back-in-pieces $((256 * K)) 1
holds stripes-go-back-in-pieces $M 16
holds lazy-pages-go-back-in-pieces 1000
holds lazy-pages-go-back-in-pieces $M
holds new-block-purges-one-piece 40000 1
holds realloc-leaves-headroom $((100 * K)) $((8 * M))
holds realloc-leaves-headroom $((20 * M)) $((200 * M))
ASHLAR_HUGEPAGES=never holds live-blocks-are-not-read

for threads in 1 16 64; do
	holds growth-shares-little $threads 512
done
holds growth-shares-little 64 512 1
check "control: blocks that pass the stock take more locks" \
	fails on '' growth-shares-little 16 64 0 40000
holds one-fence-serves-a-trim
holds sparse-buffers-at-once 64 256
holds one-buffer-is-not-kept
for size in 0 40000 $M $((16 * M)); do
	holds freed-memory-is-the-kernel-s 1 96 "$size"
done
holds freed-memory-is-the-kernel-s 16 96 0
holds freed-memory-is-the-kernel-s 16 96 40000
check "with no lazy pages, freed memory goes back outright" \
	on no-lazy freed-memory-is-the-kernel-s 1 96 0
check "control: freed memory stays if the kernel is not told" \
	fails on fake-madvise freed-memory-is-the-kernel-s 1 96 0
