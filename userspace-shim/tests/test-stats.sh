#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ASHLAR_STATS and ashlar stat.
# Needs: jq xxd strace bsdutils clang-19
# shellcheck source=userspace-shim/tests/stats/lib.sh
. "$(dirname "$0")/stats/lib.sh"

live_and_killed() {
	start take 200000 64 take 2000 4096 take 2 $MiB report pause
	holds ".state == \"running\" and .pid == $pid and .peak == $peak and .held == $held"
	stop
	holds ".state == \"unknown\" and .peak == $peak and .command[1:3] == [\"take\", \"200000\"]"
	holds '.mapped >= .resident and .resident >= .used and .mapped >= .huge'
	holds '.usage[0] | .object_size == 64 and .objects == 200000 and .used == 12800000'
	holds '.usage[1] | .object_size == 4096 and .objects == 2000'
	holds ".usage[2] | .kind == \"large\" and .used == 2 * $MiB"
}

same_as_the_api() {
	"$user" take 5000 100 cache node 100 arena ast 100 report >api.txt
	equal "$(query '.[0] | "\(.peak) \(.held) \(.used) \(.resident) \(.mapped) \(.huge)"')" "$(cat api.txt)"
	holds ".state == \"exited\" and .directory == \"$PWD\""
}

the_peak_is_remembered() {
	"$user" take 100000 512 free take 1000 32
	holds 'row(.object_size == 512) | .objects == 0 and .objects_at_peak > 96000'
	holds 'row(.object_size == 32) | .objects == 1000'
}

growth_after_churn() {
	killed churn 200000 take 100000 256 kill
	holds 'row(.object_size == 256) | .objects_at_peak > 95000'
}

# The tables' serial number counts the walks.
churn_is_not_walked() {
	"$user" churn 200000
	[ "$(od -An -tu4 -j34 -N4 s/*.stats)" -lt 20000 ]
}

caches_and_arenas() {
	killed cache node 50000 arena ast 3000 arena ast 1000 take 1 $MiB kill
	holds 'row(.kind == "cache") | .name == "node" and .objects == 50000 and .object_size == 48'
	holds '[.usage[] | select(.name == "ast")] | length == 1 and .[0].used >= 4096000'
}

arenas_count_once() {
	"$user" arena ast 30000 arenas 50 take 3 $MiB
	holds "row(.kind == \"large\") | .objects == 3 and .used == 3 * $MiB"
	holds '([.usage[].reserved] | add) <= .held and .used > 30720000'
	holds '[.usage[] | select(.kind == "class") | .used] | add < 100000'
}

more_names_than_rows() {
	"$user" arenas 500
	holds '[.usage[] | select(.kind == "arena") | .used] | add >= 512000 and length < 160'
	holds 'row(.name == "(others)") | .used > 300000'
}

ranked() {
	"$user" touch take 10 $MiB -- small.c
	# The last block adds over 3%, so it renews the table whatever the clock says.
	killed touch take 4 $((MiB / 2)) take 85 $MiB take 1 $((3 * MiB)) kill \
		-- "-D"{1..50} src/greedy.cc -o x.o
	"$user" touch take 40 $MiB -- middle.c
	echo notes >s/README
	equal "$(query "map(.peak / $MiB | floor) | join(\" \")")" '90 40 10'
	"$ashlar" stat s | tee table.txt
	sed -n 2p table.txt | grep -E '^ +[89].\.[0-9] MiB  #{12} .* unknown +user \.\.\. src/greedy\.cc$'
	sed -n 3p table.txt | grep -E '^ +4.\.[0-9] MiB  #{5,6}\.{6,7} .* exited +user touch take 40 .* middle\.c$'
	grep -E '^large blocks +90\.0 MiB  #{12} +90 ' table.txt
}

forks() {
	"$user" touch take 1 $MiB chdir fork take 30 $MiB kill
	equal "$(query "map(\"\(.peak / $MiB | floor) \(.state)\") | join(\" \")")" '31 unknown 1 exited'
	equal "$(query '.[0].parent == .[1].pid')" true
}

execs() {
	"$user" touch take 15 $MiB fork exec touch take 8 $MiB exec take 1 $MiB
	equal "$(query "map(.peak / $MiB | floor) | join(\" \")")" '15 8 1'
	equal "$(query 'map("\(.state) \(.exec)") | join(" ")')" 'exited false unknown false exited false'
	equal "$(query '.[1].pid == .[2].pid')" true
}

read_while_written() {
	start take 1000 64 report threads 2000000000
	for _ in {1..20}; do
		holds '.state == "running" and (row(.object_size == 64) | .objects_at_peak >= 500)'
	done
	stop
}

commands_stay_text() {
	local word=$'a"\\\n\e[2J\xc3\xa9'

	"$user" cache "$word" 1 -- "$word" ''
	equal "$(query '.[0].command[-2]')" "$word"
	equal "$(query '.[0].command[-1]')" ''
	"$ashlar" stat s | fails grep $'\e'
	"$ashlar" stat s/*.stats | fails grep $'\e'
}

rows_stay_distinct() {
	"$user" cache node 1 wide-cache node 1 cache 'node (48 B)' 1 \
		arena $'\xff' 1 arena $'\xfe' 1 arena '\xff' 1 arena a 1 arena 'a ' 1
	holds '[.usage[] | select(.kind == "arena") | .name] | unique | length == 5'
	"$ashlar" stat s/*.stats | grep -E '^(cache|arena) ' | cut -c-22 | tee labels.txt
	equal "$(LC_ALL=C sort -u labels.txt | wc -l)" 8
	grep -F 'cache node (96 B)' labels.txt
}

long_command() {
	"$user" -- -I/some/directory/{1..5000} last.c
	holds '.command | .[1] == "--" and .[-1] == "last.c" and any(. == "...")'
}

off_by_default() {
	unset ASHLAR_STATS
	strace -o trace.txt -e trace=%file "$user" take 100 $MiB
	equal "$(grep -vcE 'execve|ld\.so|\.so(\.[0-9]+)*"|/sys/|AT_EMPTY_PATH|exited' trace.txt)" 0
	ASHLAR_STATS='' "$user" take 1 16
	equal "$(ls)" trace.txt
}

bad_directory() {
	touch file
	for ASHLAR_STATS in file file/below; do
		"$user" take 10 $MiB fork take 10 $MiB 2>stderr.txt
		equal "$(wc -l <stderr.txt)" 1
		grep "ASHLAR_STATS.*file.*Not a directory" stderr.txt
	done
	ASHLAR_STATS=a/b/c/ "$user"
	ls a/b/c/*.stats
	ulimit -f 8
	ASHLAR_STATS=s "$user" take 10 $MiB 2>stderr.txt
	grep 'File too large' stderr.txt
	equal "$(ls s)" ''
}

bad_files() {
	"$user" take 1 $MiB
	cp s/*.stats good
	head -c 9000 good >s/short.stats
	echo 'some notes' >s/foreign.stats
	touch s/starting.stats
	for patch in newer:8:03 index:32:07 text:88:ffffffff; do
		IFS=: read -r name offset bytes <<<"$patch"
		cp good "s/$name.stats"
		xxd -r -p -seek "$offset" - "s/$name.stats" <<<"$bytes"
	done
	fails "$ashlar" stat --json s >json.txt 2>stderr.txt
	equal "$(jq '.processes | length' json.txt)" 1
	equal "$(wc -l <stderr.txt)" 5
	for line in 'short.*cut short' 'foreign.*not an Ashlar' 'newer.*newer' {index,text}'.*damaged'; do
		grep "$line" stderr.txt
	done
	fails "$ashlar" stat absent 2>stderr.txt
	grep 'absent: No such file' stderr.txt
	fails "$ashlar" stat -json s 2>stderr.txt
	grep 'option.*j' stderr.txt
	fails "$ashlar" stat
}

watches() {
	local line

	mkdir s
	exec 3< <(timeout 30 "$ashlar" stat --watch --json s)
	read -r line <&3
	equal "$line" '{"processes": []}'
	"$user" take 3 $MiB
	while [[ $line != *exited* ]]; do
		read -r line <&3
	done
	kill $!
}

watches_on_a_terminal() {
	for _ in {1..9}; do
		"$user"
	done
	touch screen.txt
	SHELL=/bin/sh script -qc "stty rows 6 cols 100; exec '$ashlar' stat --watch s" \
		/dev/null </dev/null >screen.txt &
	for _ in {1..300}; do
		[ "$(grep -c $'\e\\[H.*PEAK' screen.txt)" -lt 2 ] || break
		sleep 0.1
	done
	kill $!
	equal "$(grep -n PEAK screen.txt | cut -d: -f1 | head -n 2 | xargs)" '1 6'
}

version_1() {
	mkdir s
	xxd -r "$src/version-1.hex" s/1.0.stats
	"$ashlar" stat s/1.0.stats | diff -u "$src/version-1.txt" -
}

a_real_compile() {
	echo '#include <stdio.h>' >unit.c
	"$ashlar" run -- clang-19 -O2 -c unit.c
	holds ".state == \"exited\" and .peak > $MiB and (.usage | length) > 20"
	"$ashlar" stat s | grep 'clang-19 -O2 -c unit.c'
}

check 'the program builds' build_user gcc "$user" "$O/libashlar-malloc.a"
scenario 'the figures are readable live and outlive SIGKILL' live_and_killed
scenario 'the file and the API give the same figures' same_as_the_api
scenario 'the sizes in use at the peak are remembered' the_peak_is_remembered
scenario 'growth is recorded however busy the heap has been' growth_after_churn
scenario 'a busy heap is seldom walked' churn_is_not_walked
scenario 'caches and arenas have rows, summed by name' caches_and_arenas
scenario "an arena's chunks are in its row alone" arenas_count_once
scenario 'names that do not fit are summed' more_names_than_rows
scenario 'a directory is ranked by peak, with bars and source files' ranked
scenario 'a forked child has its own file' forks
scenario 'exec starts a new file, and fork alone none' execs
scenario 'a file is read whole while threads write it' read_while_written
scenario 'commands and names stay text' commands_stay_text
scenario 'different rows never print alike' rows_stay_distinct
scenario 'a long command keeps its ends' long_command
scenario 'without the variable no file is opened' off_by_default
scenario 'a bad directory costs one line on stderr' bad_directory
scenario 'bad files are named, and the rest shown' bad_files
scenario '--watch follows a directory' watches
scenario '--watch redraws what fits a terminal' watches_on_a_terminal
scenario 'a file of format version 1 is read' version_1
scenario 'a real compile' a_real_compile
