#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# make bench-cliffs: workloads do what their words say, and cliffs are reported.
# Needs: python3 python3-docutils libjemalloc2 libmimalloc2.0
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

build_alone cliffs-programs
for name in bump stalling; do
	gcc -O2 -D_GNU_SOURCE -fno-builtin -shared -fPIC -o "$tmp/$name.so" \
		"userspace-shim/tests/tools/$name-malloc.c" -ldl || exit
done
workload=$O/bench/cliffs-workload
export PYTHONPATH=userspace-shim/bench PYTHONDONTWRITEBYTECODE=1

# sweep STATUS OPTION...
sweep() {
	local status=0

	python3 -m cliffs --build "$O" "${@:2}" >"$tmp/out" 2>&1 || status=$?
	cat "$tmp/out"
	equal $status "$1"
}

drawn() {
	python3 -m cliffs --list --parts generated --seed "$1" --count "$2" | cut -d ' ' -f 2-
}

seeds() {
	drawn 7 200 >"$tmp/seven"
	equal "$(sort -u "$tmp/seven" | wc -l)" 200
	equal "$(drawn 7 50)" "$(head -n 50 "$tmp/seven")"
	equal "$(drawn 8 50 | grep -cxFf "$tmp/seven")" 0
}
check "cliffs: a seed draws the same workloads, and another seed others" seeds

# The last word is refused only after all the others have been accepted.
vocabulary() {
	local words name

	drawn 1 300 >"$tmp/drawn"
	python3 -m cliffs --list --parts named | cut -d ' ' -f 2- | cat - "$tmp/drawn" |
		while read -ra words; do
			"$workload" "${words[@]}" "then" end=1 2>&1 || true
		done | sort -u >"$tmp/out"
	equal "$(cat "$tmp/out")" "cliffs-workload: end=1: no such word; try --help"
	for name in $("$workload" --help | sed -n 's/^  \([a-z-]*\)=.*/\1/p'); do
		[ "$name" = heap ] || grep -qE "(^| )$name=" "$tmp/drawn" || equal "$name" drawn
	done
}
check "cliffs: every workload is well formed, and a sweep uses every word" vocabulary

bad_words() {
	local words message status

	while IFS=';' read -r words message; do
		status=0
		# shellcheck disable=SC2086 # Words.
		"$workload" $words 2>"$tmp/err" || status=$?
		equal "$status $(cat "$tmp/err")" "2 cliffs-workload: $message"
	done <<-EOF
		;phase 1 has no words; try --help
		size=1 then;phase 2 has no words; try --help
		size;size: expected NAME=VALUE or "then"; try --help
		sise=1;sise=1: no such word; try --help
		size=1,;size=1,: expected size=BYTES[..BYTES],...
		size=2K..1K;size=2K..1K: a range must rise
		heap=1T;heap=1T: expected heap=BYTES
		rounds=-1;rounds=-1: expected rounds=N
		threads=99999999999999999999G;threads=99999999999999999999G: must be from 0 to 1024
		touch=101%;touch=101%: must be at most 100%
		call=new;call=new: expected call=malloc|calloc|aligned|realloc
		size=1 size=2;size= comes twice in a phase
		heap=1M blocks=2;give heap= or blocks=, not both
		life=parked;handoff= and life= need threads=
		step=1;from=, step= and grow= need call=realloc
		call=aligned align=24;align=24: must be a power of two
	EOF
	sweep 2 --library "$tmp/bump.so" --workload sise=1 | grep 'sise=1: no such word'
	sweep 2 --only stakcs | grep "no program is called 'stakcs'; there are .*stacks"
	sweep 2 --library "$tmp/none.so" | grep 'none.so does not replace malloc'
}
check "cliffs: bad words, names and libraries are refused, with the cause" bad_words

# Each is followed by 32 MiB more, so the peak shows what it left resident on glibc.
resident() {
	local mib words peak

	while read -r mib words; do
		# shellcheck disable=SC2086 # Words.
		peak=$("$workload" $words trim=end "then" size=32M | sed -n 's/^peak: //p')
		peak=$((${peak% KiB} / 1024 - 32))
		((peak >= mib - 1 && peak <= mib + 5)) || equal "$words: $peak" "$mib"
	done <<-EOF
		16 size=1M heap=16M free=none
		16 SIZE=1m blocks=64 touch=25% at=tail call=calloc Free=None
		8 size=64M stride=32K free=none
		16 size=1M blocks=16 call=realloc step=64K free=none
		12 size=1M blocks=2 creep=2M rounds=2 pin=4M free=none
		8 size=1M blocks=16 free=half stripe=2
		16 size=64K blocks=512 keep=2 free=reverse
		0 size=1M blocks=16 churn=16 free=stripes stripe=3
		0 size=1M blocks=16 threads=3 handoff=ring life=round rounds=2 free=random
		0 size=1M blocks=16 threads=3 handoff=from-main life=parked call=aligned
		0 size=1M blocks=16 threads=3 handoff=to-main
	EOF
}
GLIBC_TUNABLES=glibc.malloc.mmap_threshold=32768 \
	check "cliffs: workloads touch and free what they say" resident

wasteful() {
	local words='size=1K blocks=1000 rounds=40' command

	sweep 0 --library "$tmp/bump.so" --measures memory --workload 'size=1K blocks=40000'
	sweep 1 --library "$tmp/bump.so" --measures memory --workload "$words" --tables "$tmp/t"
	grep -E '^OVER .* workload: peak 4[0-9.]+ MiB \(glibc [0-9.]+, limit' "$tmp/out"
	command=$(grep -o 'make bench-cliffs.*' "$tmp/out")
	[[ $command == *"LIBRARY=$tmp/bump.so MEASURES=memory WORKLOAD='$words'" ]]
	grep '^workload .*(over)' "$tmp/t/cliffs.txt"
	rst2html --strict "$tmp/t/cliffs.txt" >/dev/null
	sweep 1 --library "$tmp/bump.so" --measures memory --workload 'size=200M touch=1'
	grep '^FAILED workload on bump.so: .*out of memory' "$tmp/out"
}
check "cliffs: an allocator that wastes memory, or fails, is reported" wasteful

stalls() {
	sweep 1 --library "$tmp/stalling.so" --measures latency --workload size=5111
	grep '^OVER .*malloc of 5111 bytes' "$tmp/out"
	sweep 0 --library "$tmp/stalling.so" --measures latency \
		--workload 'size=5222 then size=20000111 touch=0 trim=end'
}
check "cliffs: a slow call is reported, unless it slept or asked for much" stalls

check "cliffs: only what holds up is over, each part has its bounds, and the exceptions apply" \
	python3 userspace-shim/tests/tools/cliffs-verdicts.py
