#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Decommit, counter files and moving counters.
# Needs: jq xxd
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

src=$top/userspace-shim/tests/counters
count=$tmp/count
ashlar=$O/ashlar

build_programs() {
	for program in api count; do
		gcc -O1 -D_GNU_SOURCE -Imodule/include -o "$tmp/$program" \
			"$src/$program.c" "$O/libashlar.a" -pthread
	done
	gcc -Imodule/include -o "$tmp/count-shared" "$src/count.c" -L"$O" -lashlar
	LD_LIBRARY_PATH=$O "$tmp/count-shared" "$tmp/shared" 1 a 1
}

# patch FILE OFFSET HEX
patch() {
	xxd -r -p -seek "$2" - "$1" <<<"$3"
}

live_and_killed() {
	local pid

	mkfifo ready
	"$count" file 4 calls 5 'two words' 18446744073709551615 pause >ready &
	pid=$!
	read -r _ <ready
	equal "$("$ashlar" stat file)" $'calls 5\ntwo words 18446744073709551615'
	"$count" file 4 calls 10
	kill -KILL $pid
	fails wait $pid
	"$count" file 4 calls 100 new 0
	equal "$("$ashlar" stat file)" $'calls 115\ntwo words 18446744073709551615\nnew 0'
}

names_stay_text() {
	local name=$'a"\\\n\e[2J\xc3\xa9'

	"$count" file 2 "$name" 18446744073709551615
	equal "$("$ashlar" stat file | wc -l)" 1
	"$ashlar" stat file | fails grep $'\e'
	equal "$("$ashlar" stat --json file | jq -r '.counters | keys[0]')" "$name"
	"$ashlar" stat --json file | grep ': 18446744073709551615}'
}

names_stay_distinct() {
	local name index=0 replacement=$'\xef\xbf\xbd'

	for name in $'\xff' $'\xfe' $'\xc3' '\xff' '\x5cxff' $'\n' '\x0a' \
		"$replacement"{,ff,ef,0a} "$replacement"$'\xff' $'\xef'; do
		"$count" file 20 "a$name" $((++index))
	done
	"$ashlar" stat --json file >json
	equal "$(jq -c '[.counters[]]' json)" "[$(seq -s, $index)]"
	equal "$(jq -c '.counters | [.["a\ufffdff", "a\\xff", "a\ufffd"]]' json)" '[1,4,8]'
	equal "$("$ashlar" stat file | cut -d' ' -f1 | LC_ALL=C sort -u | wc -l)" $index
}

name_twice() {
	"$count" file 4 b 1 a 20 c 300
	patch file $((64 + 32 + 2 * 256)) 62
	equal "$("$ashlar" stat --json file)" '{"counters": {"b": 301, "a": 20}}'
}

# refused MESSAGE: of "file", by the library and by the tool.
refused() {
	cp file before
	fails "$count" file 4 a 1 >library.txt
	fails "$ashlar" stat file >stdout.txt 2>tool.txt
	grep "$1" library.txt
	grep "^ashlar: file: .*$1" tool.txt
	[ ! -s stdout.txt ]
	cmp file before
}

foreign() {
	for text in x 'some notes' "$(seq 1000)"; do
		echo "$text" >file
		refused 'not an Ashlar counter'
	done
	head -c 4096 /dev/zero >file
	refused 'not an Ashlar counter'
	mkfifo pipe
	fails timeout 10 "$ashlar" stat pipe 2>tool.txt
	grep 'not an Ashlar counter' tool.txt
}

cut_short() {
	"$count" whole 4 a 1
	for size in 1 7 8 11 12 63 64 100 $(($(stat -c %s whole) - 1)); do
		head -c "$size" whole >file
		refused 'cut short'
	done
}

# altered OFFSET HEX MESSAGE
altered() {
	"$count" file 4 a 1
	patch file "$1" "$2"
	refused "$3"
}

unfinished() {
	touch empty
	"$count" empty 1 a 1
	equal "$("$ashlar" stat empty)" 'a 1'
	"$count" file 4
	patch file 12 00000000
	truncate -s 100 file
	"$count" file 4 a 2
	equal "$("$ashlar" stat file)" 'a 2'
}

size_limit() {
	ulimit -f 8
	equal "$("$count" file 1000 a 1)" 'File too large'
	[ ! -e file ]
}

# Mounting a small disk needs privileges, so this one refuses in libc's place.
full_disk() {
	gcc -I"$top/module/include" -o full "$src/count.c" -xc - -xnone "$O/libashlar.a" <<-'END'
		#include <errno.h>
		int posix_fallocate(int fd, long offset, long len) { return ENOSPC; }
	END
	equal "$(./full file 1000 a 1)" 'No space left on device'
	[ ! -e file ]
}

version_1() {
	xxd -r "$src/version-1.hex" file
	"$count" file 0 hits 1 third 3
	equal "$("$ashlar" stat file)" $'hits 43\nbytes read 81985529216486895\nthird 3'
}

check 'the programs build' build_programs
scenario 'decommit takes exactly the whole pages of a range' "$tmp/api" decommit
scenario 'decommit: bad ranges and mapped files' "$tmp/api" decommit_edges
scenario 'counts are readable live, outlive SIGKILL and continue' live_and_killed
scenario 'capacity and names have limits with clear errors' "$tmp/api" limits
scenario 'threads and processes create, name and count at once' "$tmp/api" races
scenario 'a child waits for the lock to add a name' "$tmp/api" locking
scenario 'a file has no holes, even after a sparse copy' "$tmp/api" no_holes
scenario 'a full disk is an error at open' full_disk
scenario 'ulimit -f is an error at open, not a signal' size_limit
scenario 'names stay text on a terminal and in JSON' names_stay_text
scenario 'different names never print alike' names_stay_distinct
scenario 'a name that a file has twice is added up' name_twice
scenario 'a foreign file is refused and unchanged' foreign
scenario 'a file cut short is refused and unchanged' cut_short
scenario 'a newer file is refused and unchanged' altered 8 02 newer
scenario 'a count past the capacity is refused' altered 16 05 damaged
scenario 'a huge capacity is refused' altered 12 ffffffff damaged
scenario 'a name without an end is refused' altered $((64 + 32 + 255)) 41 damaged
scenario 'an empty or half-created file counts as new' unfinished
scenario 'a file of format version 1 continues' version_1
scenario 'aligned counters move in place' "$tmp/api" move_in_place
scenario 'other counters move by a bias, and the old pages go' "$tmp/api" move_by_bias
scenario 'a refused move changes nothing' "$tmp/api" move_refused
