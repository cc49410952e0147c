#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ASHLAR_LIMIT and ASHLAR_HUGEPAGES.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

build_alone "$O"/contract/{shared,static}
program=$O/contract/shared

for link in shared static; do
	numbers='56 64 1048576 64 4096 65536 20000000 256' \
		group "ASHLAR_LIMIT=64M, $link" limit \
		env ASHLAR_LIMIT=64M "${program%/*}/$link"
done

check "ASHLAR_LIMIT=64M bounds resident memory" \
	env ASHLAR_LIMIT=64M "$program" resident-stays-within-the-limit 64
for threads in 1 16; do
	for size in 200 65536 $((29 << 20)); do
		check "ASHLAR_LIMIT=32M can be had in blocks of $size, with $threads idle threads" \
			env ASHLAR_LIMIT=32M "$program" idle-threads-leave-the-limit-free \
			28 32 $size $threads
	done
done

# limit_means VALUE MIB: 4096 stands for no limit.
limit_means() {
	equal "$(ASHLAR_LIMIT=$1 limited_output "$program" largest-block)" "$2"
}
for value in 512M 512m 512MB 512MiB '512 mib' 524288K 536870912 0.5G 0512M \
	$' 512M\r\n'; do
	check "ASHLAR_LIMIT=${value@Q} is 512 MiB" limit_means "$value" 512
done
check "ASHLAR_LIMIT=2g" limit_means 2g 2048
check "ASHLAR_LIMIT=1GiB" limit_means 1GiB 1024
check "ASHLAR_LIMIT=1.5G" limit_means 1.5G 1536
check "ASHLAR_LIMIT=0 is no limit" limit_means 0 4096
check "an empty ASHLAR_LIMIT is no limit" limit_means '' 4096

# ignored VARIABLE VALUE SHOWN
ignored() {
	equal "$(env "$1=$2" "$program" largest-block 2>"$tmp/stderr")" 4096
	equal "$(wc -l <"$tmp/stderr")" 1
	grep -F "ashlar: ignoring $1=${3-$2}: " "$tmp/stderr"
}
for value in lots -1M 12X 1,5G 1.5 M '1G 2' 99999999999999999999 20000000T; do
	check "ASHLAR_LIMIT=$value gets one line, and no limit" \
		ignored ASHLAR_LIMIT "$value"
done
check "a bad value cannot drive the terminal" \
	ignored ASHLAR_LIMIT $'\e[2J\n%s' '?[2J?%s'
for value in yes alway 'never ever'; do
	check "ASHLAR_HUGEPAGES=$value gets one line" ignored ASHLAR_HUGEPAGES "$value"
done

# advice MODE FOR AGAINST
advice() {
	ASHLAR_HUGEPAGES=$1 silently "$program" huge-page-advice "${@:2}"
}
if [ -d /sys/kernel/mm/transparent_hugepage ]; then
	check "ASHLAR_HUGEPAGES=always advises huge pages" advice always 1 0
	check "ASHLAR_HUGEPAGES=never advises against them" advice never 0 1
	check "ASHLAR_HUGEPAGES takes any case, and blanks" advice $' Never\r' 0 1
	for mib in 1 8 30 64; do
		check "a first block of $mib MiB is backed as the administrator chose" \
			"$program" first-block-gets-no-advice $mib
	done
else
	echo "ok - ASHLAR_HUGEPAGES # SKIP this kernel has no huge pages"
fi
for mode in auto always never; do
	for name in tiny-process two-hundred-threads trim-gives-memory-back; do
		check "ASHLAR_HUGEPAGES=$mode: $name" \
			silently env ASHLAR_HUGEPAGES=$mode "$program" $name
	done
done
