#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ASHLAR_STACKS: what the library records. test-heap.sh has the reader.
# Needs: jq g++ musl-tools llvm-19 strace
# shellcheck source=userspace-shim/tests/stacks/lib.sh
. "$(dirname "$0")/stacks/lib.sh"

variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
musl=("$O/variants/musl/libashlar-malloc.a" -static)

build_programs() {
	cd "$tmp"
	gcc "${cflags[@]}" -c "$src/sites.c"
	gcc -pthread sites.o -o sites "$O/libashlar-malloc.so" -Wl,-rpath,"$O"
	gcc -pthread sites.o -o sites-archive "$O/libashlar-malloc.a"
	gcc -pthread sites.o -o sites-api "$O/libashlar.a"
	gcc -pthread sites.o -o sites-static "$O/libashlar-malloc.a" -static -no-pie 2>/dev/null
	musl-gcc "${cflags[@]}" -c "$src/sites.c" -o musl.o
	musl-gcc musl.o -o sites-bare "${musl[@]}"
	g++ -O1 -c "$src/names.cc"
	g++ names.o -o names "$O/libashlar-malloc.so" -Wl,-rpath,"$O"
	g++ names.o -o names-static "$O/libashlar-malloc.a" -static
	gcc "${cflags[@]}" "$src/damaged.c" -o damaged "$O/libashlar-malloc.so" -Wl,-rpath,"$O"
	gcc "${cflags[@]}" "$src/accuracy.c" -o accuracy "$O/libashlar-malloc.a"
}

# accurate INTERVAL BURST. The sampler has a seed of its own, but in both uses 15%
# is over six standard deviations.
accurate() {
	local at name kept allocated truth

	interval=$1 sampled "$tmp/accuracy" 17 "$2" >truth
	equal "$(wc -l <truth)" 10
	for at in peak end all; do
		fold --at $at s
		while read -r name kept allocated; do
			truth=$kept
			[ $at != all ] || truth=$allocated
			echo "$name at $at: $(bytes ";$name$") for $truth"
			(($(bytes ";$name$") * 100 / truth >= 85 && $(bytes ";$name$") * 100 / truth < 115))
		done <truth
	done
}

the_peak() {
	fold s
	has 30 ';main;phases;early;take$'
	has 2 ';main;phases;kept;take$'
	has 0 'brief|late'
}

three_moments() {
	sampled "$sites" phases
	the_peak
	fold --at end s
	has 10 ';(kept|late);take$'
	has 0 'early|brief'
	fold --at all s
	has 100 ';brief;take$'
	has 140 ';phases;'
}

live_and_killed() {
	mkfifo ready
	sampled "$sites" phases stay >ready &
	read -r <ready
	"$ashlar" stat --json s | jq '.processes[0].pid' >pid
	trap 'kill -KILL "$(<pid)"' EXIT
	the_peak
	trap - EXIT
	kill -KILL "$(<pid)"
	fails wait $!
	the_peak
}

the_api() {
	sampled "$1" by_cache by_arena
	fold s
	has 20 ';main;by_cache$' 1
	has 42 ';main;by_arena(;ashlar_arena_alloc)?$' 10
}

# No frame of Ashlar's follows the caller's.
every_function() {
	silently sampled "$1" family
	fold s
	has 1 ';main;family;take$'
	has 2 ';main;family;by_calloc$'
	has 3 ';main;family;by_realloc$'
	has 4 ';main;family;by_aligned_alloc$'
	rm -r s
	the_api "$1"
}

every_new() {
	sampled "$@"
	fold s
	has 1 ';main;parser::plain\(int\)$'
	has 2 ';main;void parser::aligned<double>\(double\)$'
	has 3 ';main;parser::builder::operator\(\)\(long\) const'
}

# libgcc allocates under its lock, and a block of 4K is always sampled.
unwinder_allocates() {
	interval=4K sampled "$1" register
	fold --at all s
	[ "$(bytes ';main;.*_Unwind_Find_FDE')" -gt 0 ]
	has 6 '' 1
}

callers_are_told_apart() {
	sampled "$sites" twins
	fold s
	has 20 ';main;twins;left;middle;inner;take$'
	has 10 ';main;twins;right;middle;inner;take$'
}

through_a_handler() {
	sampled "$sites" interrupted
	fold s
	has 2 ';main;interrupted;.*;handler;take$'
}

in_threads() {
	sampled "$sites" threads
	fold --at all s
	has 8000 ';worker;brief;take$'
	fold --at end s
	has 6 ';worker;kept;take$'
}

read_while_written() {
	mkdir s
	sampled "$sites" busy many many &
	while kill -0 $! 2>/dev/null; do
		PATH='' "$ashlar" stat --svg /dev/null --at all s 2>notes || grep 'has no stacks' notes
	done
	wait $!
}

# file_of first|last: by age.
file_of() {
	"$ashlar" stat --json s | jq -r ".processes | sort_by(.started_ns) | $1.file"
}

a_child() {
	sampled "$sites" phases child
	fold --at end "$(file_of first)"
	has 30 ';child;early;'
	has 0 ';child;late;'
	fold --at end "$(file_of last)"
	has 0 ';child;early;'
	has 8 ';child;late;'
	has 10 ';phases;'
	fold "$(file_of last)"
	has 0 ';phases;early;'
}

forks_beside_threads() {
	sampled "$1" busy children
	fold --at end s
	has 320 ';children;child;late;take$'
}

exits_beside_threads() {
	for _ in {1..10}; do
		sampled "$sites-static" busy last
	done
}

unloaded_libraries() {
	local name size=1

	mkdir -p a/b
	for name in a/b/one a/two; do
		echo "void *volatile p; static void ${name##*/}(void) { p = __builtin_malloc($size << 20); }
		      void entry(void) { ${name##*/}(); }" | gcc -shared -fPIC -xc - -o $name.so
		size=2
	done
	(stats=$PWD/s && cd a/b && sampled "$sites" plugins)
	fold s
	has 1 ';plugins;plugin;entry;one$'
	has 2 ';plugins;plugin;entry;two$'
}

# damaged CASE: each block is counted, and nothing else comes of it.
damaged() {
	local blocks

	echo 'void entry(void) {}' | gcc -shared -fPIC -xc - -o plugin.so
	blocks=$(sampled "$tmp/damaged" "$@")
	fold --at all s
	has "$blocks" ';take$'
}

odd_frames() {
	sampled "$tmp/damaged" odd-frames
	fold --at all s
	has 1 ';main;odd_frames;realigned;huge_frame;take$'
	has 1 ';main;odd_frames;.*;on_other_stack;take$'
}

too_deep() {
	sampled "$sites" deep
	fold s
	has 2 '^sites;\[too deep\];recurse;.*;take$'
	has 1 ';main;deep;recurse;.*;take$'
	equal "$(awk -F';' '/;take / { print NF }' folded | sort -n | tail -n 1)" 257
	grep '2.0 MiB had stacks whose outer frames were dropped' notes
}

# drops ULIMIT_OPTION KIB CAUSE
drops() {
	silently limited "$1" "$2" sampled "$sites" many
	fold --at all s
	has 4000 '' 1
	[ "$(bytes ';many;')" -gt $MiB ]
	grep "stacks of $(($(bytes dropped) / MiB)) of 400. samples were dropped.*$3" notes
}

no_room_at_all() {
	silently limited -f 64 sampled "$sites" phases many
	"$ashlar" stat --stacks s | grep 'all stacks of 1 process were dropped: File too large'
}

before_the_constructor() {
	echo 'void *volatile p; __attribute__((constructor)) void f(void) { p = __builtin_malloc(9 << 20); }' |
		gcc -shared -fPIC -xc - -o early.so
	sampled env LD_PRELOAD="$O/libashlar-malloc.so:$PWD/early.so" true
	"$ashlar" stat --stacks s | grep '9.. MiB was allocated before sampling began'
}

settings() {
	local value

	for value in 512k '0.5 MiB' 524288; do
		interval=$value silently sampled "$sites" family
		equal "$("$ashlar" stat --stacks --json s | jq .interval)" 524288
		rm -r s
	done
	for value in 1 2G often; do
		interval=$value sampled "$sites" family 2>stderr
		equal "$(grep -c "ignoring ASHLAR_STACKS=$value: " stderr)" 1
	done
	interval=0 silently sampled "$sites" family
	fails fold s
	ASHLAR_STACKS=512K "$sites" family 2>&1 | grep 'needs ASHLAR_STATS'
}

libc_alone() {
	ASHLAR_STATS=s ASHLAR_STACKS=512K strace -o trace -e trace=openat "$sites" family
	fails grep -e libgcc -e libunwind trace
	nm -D "$O"/libashlar{,-malloc}.so >symbols
	fails grep -e _Unwind -e __register_frame symbols
	readelf -d "$sites-archive" | grep NEEDED | fails grep -v -e libc.so -e ld-linux
}

check 'the programs build' build_programs
scenario 'sites with a tenth of the heap are within 15%' accurate 512K $((8 * MiB))
scenario 'the same if they take turns at each KiB' accurate 32K 1024
scenario 'the peak, the end and all allocations' three_moments
scenario 'stacks are readable live and outlive SIGKILL' live_and_killed
scenario 'every function: the shared library' every_function "$sites"
scenario 'every function: the archive' every_function "$sites-archive"
scenario 'every function: static glibc' every_function "$sites-static"
scenario 'every function: static musl' every_function "$sites-bare"
scenario 'caches and arenas without malloc' the_api "$sites-api"
scenario 'every new: the shared library' every_new "$tmp/names"
scenario 'every new: static' every_new "$tmp/names-static"
scenario 'the toolchain unwinder may allocate' unwinder_allocates "$tmp/names"
scenario 'the same when it is linked in' unwinder_allocates "$tmp/names-static"
scenario 'stacks that differ only in an outer frame' callers_are_told_apart
scenario "a stack through a signal's handler" through_a_handler
scenario 'threads, with the smallest stacks' in_threads
scenario 'a file is read whole while it grows' read_while_written
scenario 'a child starts from what is live, and leaves its parent alone' a_child
scenario 'forks beside threads that sample' forks_beside_threads "$sites"
scenario 'the same in a static program' forks_beside_threads "$sites-static"
scenario 'a static program exits beside threads that sample' exits_beside_threads
scenario 'libraries that come and go, by relative names' unloaded_libraries
scenario 'frames that are realigned, huge or on a signal stack' odd_frames
scenario 'stacks of garbage, and of stale return addresses' damaged garbage
scenario 'the same beside a thread that unloads a library' damaged garbage unloading
scenario 'the same where process_vm_readv() is refused' damaged garbage confined
scenario 'a stack 10,000 frames deep' too_deep
scenario 'a full table' drops -v 65536 'the table was full'
scenario 'a file that can grow no more' drops -f 256 'File too large'
scenario 'a file that has no room for any stack' no_room_at_all
scenario 'what came before sampling is mentioned' before_the_constructor
scenario 'settings' settings
scenario 'libc is all that is loaded' libc_alone
