#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar heap, and the forms in which ashlar stat shows stacks.
# Needs: jq xxd g++ llvm-19 clang-19 heaptrack golang-1.19-go libxml2-utils perl
# shellcheck source=userspace-shim/tests/stacks/lib.sh
. "$(dirname "$0")/stacks/lib.sh"

library=("$O/libashlar-malloc.so" "-Wl,-rpath,$O")

build_programs() {
	cd "$tmp"
	gcc "${cflags[@]}" -c "$src/sites.c"
	gcc -pthread sites.o -o sites "${library[@]}"
	g++ -O1 -g "$src/names.cc" -o names "${library[@]}"
	stats=phases sampled "$sites" phases
	stats=lines sampled ./names
}

pprof() {
	/usr/lib/go-1.19/bin/go tool pprof "$@"
}

line_of() {
	grep -n "$1" "$src/names.cc" | cut -d: -f1
}

the_table() {
	"$ashlar" stat --stacks "$tmp/phases" | tee table
	grep -x 'Live at the peak: 32.0 MiB in 1 process, sampled every 512.0 KiB.' table
	grep -x ' *32.0 MiB 100.0% take' table
	equal "$(grep -A3 '30.0 MiB  93.8%' table | awk '{ print $NF }' | xargs)" 'take early phases main'
	"$ashlar" stat --stacks --at ALL "$tmp/phases" | grep 'Allocated in all: 140.0 MiB'
}

inlined_frames() {
	"$ashlar" stat --stacks "$tmp/lines" >table
	cat table
	grep -F "parser::helper  names.cc:$(line_of 'inlined line') (inlined)" table
	grep -x " *parser::plain  names.cc:$(line_of 'calling line')" table
	grep -E '% parser::builder::operator\(\)$' table
	grep -E '% void parser::aligned$' table
	fold "$tmp/lines"
	has 1 ';main;parser::plain\(int\);parser::helper\(\)$'
}

with_binutils() {
	mkdir bin
	ln -s /usr/bin/addr2line bin
	PATH=$PWD/bin "$ashlar" stat --folded "$tmp/lines" >folded
	has 1 ';main;parser::plain\(int\);parser::helper\(\)$'
}

# The functions that main calls are not exported, but _start before them is.
stripped() {
	gcc -pthread "$tmp/sites.o" -o program "${library[@]}" -s -rdynamic
	sampled ./program phases
	mkdir bin
	ln -s "$(command -v "$1")" bin
	PATH=$PWD/bin "$ashlar" stat --folded s >folded
	has 32 ';main(;program\+0x[0-9a-f]+)(;program\+0x[0-9a-f]+)(;program\+0x[0-9a-f]+)$'
	PATH=$PWD/bin "$ashlar" stat --stacks s >table
	grep -x ' *32.0 MiB 100.0% main' table
	grep 'program is stripped.*-dbgsym.*DEBUGINFOD_URLS' table
}

as_json() {
	"$ashlar" stat --stacks --json "$tmp/lines" >json
	equal "$(jq '.bytes == ([.stacks[].bytes] | add)' json)" true
	equal "$(jq -r '(.stacks[] | select(.bytes == 1048576)) as $stack | .frames as $frames |
		$frames[$stack.frames[0]] as $leaf | .binaries[$leaf.binary].build_id,
		$leaf.lines[0].line, $frames[$stack.frames[-1]].lines[0].function' json | xargs)" \
		"$(readelf -n "$tmp/names" | sed -n 's/.*Build ID: //p') $(line_of 'inlined line') names"
}

offsets_because() {
	fold s
	has 30 ';program\+0x[0-9a-f]+$' 2
	grep -x "ashlar: $PWD/program $1, so its frames are offsets" notes
}

# changed_binary LINK_FLAG: it is the same program until the command that follows.
changed_binary() {
	gcc -pthread "$tmp/sites.o" -o program "${library[@]}" "$1"
	sampled ./program phases
	mv program moved
	offsets_because 'is missing'
	mkfifo program
	offsets_because 'has changed'
	mv moved program
	fold s
	has 30 ';early;take$'
	"${@:2}"
	offsets_because 'has changed'
}

another_program() {
	touch program
	fold s
	has 30 ';early;take$'
	cp "$tmp/names" program
}

bad_symbolizer() {
	cp "$sites" program
	sampled ./program phases
	mkdir bin
	PATH=$PWD/bin "$ashlar" stat --folded s 2>&1 | grep 'program needs llvm-addr2line or addr2line'
	ln -s /bin/false bin/llvm-addr2line-40
	PATH=$PWD/bin:$PATH offsets_because 'made addr2line fail'
}

real_pprof() {
	"$ashlar" stat --pprof out --at all "$tmp/phases"
	pprof -top -unit=B out | tee top
	grep 'Type: alloc_space' top
	grep -E "^ *$((140 * MiB))B .* take$" top
	grep -E "^ *0 .* $((100 * MiB))B .* brief$" top
	"$ashlar" stat --pprof out "$tmp/lines"
	pprof -top -lines -unit=B out | tee top
	grep -E "^ *${MiB}B .* parser::helper .*names.cc:$(line_of 'inlined line') \(inline\)" top
}

large_pprof() {
	sampled "$sites" many
	"$ashlar" stat --pprof out --at all s
	[ "$(wc -c <out)" -gt 200000 ]
	pprof -top -unit=MB out | grep -E '^ *4000MB .* take$'
}

# box NAME ATTRIBUTE
box() {
	xmllint --xpath "string(//*[*[1][starts-with(., '$1 (')]]/*[2]/@$2)" out.svg
}

flame_graph() {
	"$ashlar" stat --svg out.svg --at end "$tmp/phases"
	equal "$(box sites width) $(box late width) $(box kept width)" '1180.0 944.0 236.0'
	equal "$(box phases x) $(box late x) $(box kept x)" '10.0 10.0 954.0'
	equal "$(box late y) $(box kept y)" "$(($(box phases y) + 16)) $(box late y)"
	grep -F '<title>late (8.0 MiB, 80.0%)</title>' out.svg
}

# renamed SYMBOL SYMBOL: the table of a program whose take() and early() are called so.
renamed() {
	rm -rf s
	objcopy --redefine-sym "take=$1" --redefine-sym "early=$2" "$tmp/sites.o" renamed.o
	gcc -pthread renamed.o -o program "${library[@]}"
	sampled ./program phases
	"$ashlar" stat --stacks s | tee table
}

allocators_are_not_charged() {
	renamed xcalloc early
	grep -x ' *30.0 MiB  93.8% early' table
	renamed _ZN4llvm15SmallVectorBaseIjE8grow_podEPvmm _ZNSt6vectorIiSaIiEE7reserveEm
	grep -x ' *30.0 MiB  93.8% phases' table
}

# shellcheck disable=SC2016 # Rust has dollars in its symbols.
rust_names() {
	renamed _ZN5alloc7raw_vec11finish_grow17h0123456789abcdefE \
		'_ZN46_$LT$p..T$LT$$RF$u8$GT$$u20$as$u20$p..Make$GT$3new17hfedcba9876543210E'
	fold s
	has 30 ';<p::T<&u8> as p::Make>::new;alloc::raw_vec::finish_grow$'
	grep -x ' *30.0 MiB  93.8% <p::T as p::Make>::new' table
}

thin_boxes_are_merged() {
	sampled "$sites" many phases deep
	"$ashlar" stat --svg out.svg --at all s
	[ "$(xmllint --xpath 'string(/*/@height)' out.svg)" -lt 600 ]
	equal "$(xmllint --xpath 'count(//*[@width < 3])' out.svg)" 0
	grep -E '<title>[0-9]+ smaller' out.svg
	grep '>sites many phases deep. Allocated in all' out.svg
}

names_stay_text() {
	local name=$'<script>&"a;b\e[2J\xff\xef\xbf\xbf]]>' program=$'-x\n<b>\e'

	objcopy --redefine-sym "early=$name" --redefine-sym $'kept=new\nline' "$tmp/sites.o" odd.o
	gcc -pthread odd.o -o "$program" "${library[@]}"
	sampled "./$program" phases
	"$ashlar" stat --stacks --svg out.svg --pprof out s >table
	"$ashlar" stat --stacks --json s >json
	pprof -top out >top
	fold s
	fails grep $'\e' table json out.svg top folded
	grep -F '<script>&"a;b\x1b[2J\xff' table
	has 30 '^-x\\x0a<b>\\x1b;.*;phases;<script>&"a:b\\x1b[^;]*;take$'
	has 32 ';main;phases;[^;]*;take$'
	equal "$(wc -l <folded)" 2
	jq -r '.frames[].lines[].function' json | grep -aF $'<script>&"a;b\e[2J'
	xmllint --xpath 'string(/)' out.svg | grep -F '<script>&"a;b\x1b[2J\xff'
	equal "$(xmllint --xpath 'count(//*[name() = "script" or name() = "b"])' out.svg)" 0
}

# Links stand for the processes. One binary has run under two names.
ten_thousand() {
	ln -s "$sites" alias
	sampled "$sites" phases
	sampled "$(sed -n 's/.*interpreter: \(.*\)]/\1/p' <(readelf -l "$sites"))" "$PWD/alias" phases
	perl -e 'link $ARGV[$_ % 2], "s/x$_.stats" or die for 1 .. 9998' s/*.stats
	mkdir bin
	printf '#!/bin/sh\necho "$*" >>calls\nexec llvm-addr2line-19 "$@"\n' >bin/llvm-addr2line-40
	chmod +x bin/*
	PATH=$PWD/bin:$PATH fold s
	has 300000 ';main;phases;early;take$'
	equal "$(sed 's/.*--exe=//' calls | xargs realpath | sort | uniq -d)" ''
	grep -e sites -e alias calls
	equal "$("$ashlar" stat s | grep -c exited)" 10000
}

bad_files() {
	mkdir s
	cp "$tmp"/phases/*.stats good
	cp good s/good.stats
	head -c 98400 good >s/short.stats
	for patch in end:98312:01 list:65538:ff parent:98376:ff; do
		IFS=: read -r name offset bytes <<<"$patch"
		cp good "s/$name.stats"
		xxd -r -p -seek "$offset" - "s/$name.stats" <<<"$bytes"
	done
	xxd -r "$src/../stats/version-1.hex" s/old.stats
	fails fold s
	has 32 take
	for line in 'short.*cut short' {end,list,parent}'.*damaged' '1 more process ran without'; do
		grep "$line" notes
	done
	fails fold s/old.stats
	grep 'has no stacks.*ASHLAR_STACKS' notes
}

# refuses MESSAGE ARGUMENT...
refuses() {
	local status=0

	"$ashlar" "${@:2}" 2>stderr || status=$?
	equal $status 125
	grep -e "$1" stderr
}

bad_options() {
	cp "$tmp"/phases/*.stats a.stats
	refuses 'peak, end or all' stat --stacks --at top a.stats
	refuses 'goes with' stat --at end a.stats
	refuses 'does not go with' stat --watch --stacks a.stats
	refuses 'only one' stat --stacks --folded a.stats
	refuses 'will not replace' stat --svg a.stats a.stats
	cmp "$tmp"/phases/*.stats a.stats
	refuses 'No space' stat --svg /dev/full a.stats
	refuses 'absent/out: No such' stat --pprof absent/out a.stats
	refuses 'no command' heap A=b
	refuses 'use --keep' heap ASHLAR_STATS=s true
	refuses 'Not a directory' heap --keep a.stats true
}

version_2() {
	xxd -r "$src/version-2.hex" 1.0.stats
	{
		"$ashlar" stat 1.0.stats
		for at in peak end all; do
			"$ashlar" stat --folded --at $at 1.0.stats
		done
	} | diff -u "$src/version-2.txt" -
}

# heap STATUS ARGUMENT...: leaves nothing in $TMPDIR.
heap() {
	local status=0

	mkdir temporary
	TMPDIR=temporary bounded "$ashlar" heap "${@:2}" >stdout 2>report || status=$?
	cat report
	equal $status "$1"
	rmdir temporary
}

a_build() {
	printf 'all:\n\t@cd / && %s phases\n\t@echo made\n\t@%s family die\n' "$sites" "$sites" >Makefile
	MAKEFLAGS='' heap 2 --keep s -- make -s
	equal "$(<stdout)" made
	grep -E '(abrupt|unknown) +sites family die' report
	fold s
	has 4 ';by_aligned_alloc$'
	has 30 ';early;take$'
}

statuses() {
	heap 0 true
	heap 7 sh -c 'exit 7'
	heap 137 "$sites" phases die
	equal "$(grep -c '^The largest' report)" 1
	heap 127 ./absent
	grep 'cannot run ./absent' report
	(trap '' CHLD && exec "$ashlar" heap "$sites" phases) 2>&1 | grep early
}

# interrupted SIGNAL STATUS [-]: the sign takes it to the group, as a terminal does.
interrupted() {
	local status=0

	mkfifo ready
	set -m
	"$ashlar" heap env --default-signal "$sites" phases stay >ready 2>report &
	read -r <ready
	kill "-$1" -- "${3-}$!"
	wait $! || status=$?
	equal $status "$2"
	grep -A20 'largest killed' report | grep early
}

keeps() {
	heap 0 --keep 'a dir/s' -- ASHLAR_STACKS=1M "$sites" phases
	grep 'sampled every 1.0 MiB' report
	heap 0 --keep 'a dir/s' "$sites" family
	grep 'leaving out 1 ' report
	fails grep phases report
	fold 'a dir/s'
	has 42 ';main;' 1
}

# Debian's clang has no frame pointers. At this interval, 15% of a tenth of its
# heap is over five standard deviations.
agrees_with_heaptrack() {
	echo '#include <vector>' >unit.cc
	ASHLAR_STACKS=4K "$top/userspace-shim/bench/heaptrack-agreement" "$ashlar" \
		clang++-19 -fsyntax-only unit.cc | tee both
	[ "$(grep -c clang::Parser:: both)" -gt 10 ]
	equal "$(awk '$2 < 0.85 * $1 || $2 > 1.15 * $1' both)" ''
}

check 'the programs build' build_programs
scenario 'the table' the_table
scenario 'names are demangled, with lines and inlined frames' inlined_frames
scenario "binutils' addr2line will do" with_binutils
scenario 'a stripped binary gets no wrong names' stripped llvm-addr2line-19
scenario 'nor from binutils' stripped addr2line
scenario 'JSON' as_json
scenario 'a binary that is missing, or has another build id' \
	changed_binary -Wl,--build-id another_program
scenario 'one without a build id is told by its time' \
	changed_binary -Wl,--build-id=none touch -d tomorrow program
scenario 'a symbolizer that is missing or fails' bad_symbolizer
scenario 'pprof reads the profile' real_pprof
scenario 'pprof reads a large one' large_pprof
scenario 'the flame graph is drawn to scale' flame_graph
scenario 'what is too thin to see is merged' thin_boxes_are_merged
scenario 'memory is charged to the caller of an allocator' allocators_are_not_charged
scenario "Rust's names" rust_names
scenario 'names stay text in every form' names_stay_text
scenario '10,000 processes, and each binary is symbolized once' ten_thousand
scenario 'bad files are named, and the rest shown' bad_files
scenario 'bad options' bad_options
scenario 'a file of format version 2 is read' version_2
scenario 'heap samples each process of a build' a_build
scenario 'heap passes the status on' statuses
scenario 'heap reports after ^C' interrupted INT 130 -
scenario 'heap passes SIGTERM on, and reports' interrupted TERM 143
scenario 'heap --keep' keeps
scenario "a real clang's functions agree with heaptrack" agrees_with_heaptrack
