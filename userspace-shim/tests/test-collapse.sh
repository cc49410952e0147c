#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar-collapse.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

collapse=$O/ashlar-collapse
samples=userspace-shim/tests/collapse
profile=$samples/profile.txt

# folds_to NAME ARGUMENT...
folds_to() {
	"$collapse" "${@:2}" | diff - "$samples/$1.folded"
}

check "stacks are folded, tidied, added up and sorted" folds_to plain $profile
for option in all pid tid; do
	check "--$option" folds_to $option --$option $profile
done

# same_after COMMAND...: for another way to save the same profile.
same_after() {
	"$@" <$profile | folds_to all --all -
}

check "CRLF line ends" same_after sed 's/$/\r/'
check "CR line ends" same_after tr '\n' '\r'
check "CRLF converted twice" same_after sed 's/$/\r\r/'
check "CRLF in crumbs" same_after sh -c "sed 's/\$/\r/' | dd bs=1 status=none"
check "no blank line at the end" same_after head -c -1
check "no line end at the end" same_after head -c -2
check "no blank lines between stacks" same_after sed '/^idle/{n;b}; /^$/d'
check "a byte order mark" same_after sed '1,4d; 5s/^/\xef\xbb\xbf/'
check "spaces for tabs" same_after expand
check "spaces at the ends of lines" same_after sed 's/$/  /'
check "no spaces at the ends of lines" same_after sed 's/ *$//'
check "doubled blank lines" same_after sed 's/^$/\n/'
check "input that comes in crumbs" same_after dd bs=7 status=none

# Nothing shows a cut that falls after a whole frame.
cut_anywhere() {
	local last=$'cc1 1 1.0: 1 cpu-clock:\n\t1 f (a)\n\t2 g (a)\n' len

	for ((len = 1; len <= ${#last}; len++)); do
		[[ ${last:0:len} != *\)?($'\n') ]] || continue
		printf %s "${last:0:len}" | cat $profile - |
			folds_to plain 2>"$tmp/message"
		grep -q 'last sample is cut off' "$tmp/message"
	done
}
check "a cut-off last sample is left out, with a warning" cut_anywhere

# gives INPUT OUTPUT [ARGUMENT...]: and no warning.
gives() {
	equal "$(printf %b "$1" | "$collapse" "${@:3}" 2>&1)" "$2"
}

# each_gives FUNCTION TABLE: calls it with the two halves of each line.
each_gives() {
	local given expected

	while IFS=$'\t' read -r given expected; do
		"$1" "$given" "${expected:-$given}"
	done <"$samples/$2"
}

symbol_gives() {
	gives "cc1 1 1.0: 1 cycles:\n\t1 $1+0x1f (/bin/cc1)\n" "cc1;$2 1"
}
check "names lose their parameters, and nothing else" each_gives symbol_gives symbols.tsv

header_gives() {
	gives "$1 \n\t1 f (a)\n" "$2" --tid
}
check "a thread may have any name" each_gives header_gives headers.tsv

check "a module may have parentheses, or be deleted" gives \
	'cc1 1 1.0: 1 cycles:\n\t1 f+0x1 (/a (b)/c)\n\t2 g+0x1 (/d (deleted))\n\t3 [unknown] (/e (2).so (deleted))\n' \
	'cc1;[e (2).so];g;f 1'

sample='cc1 7 1.0: 5 cycles:\n\t1 f (a)\n'
records='perf-exec 0 0.000000: PERF_RECORD_COMM: perf-exec:7/7
             cc1     7 1.1: PERF_RECORD_FORK(8:8):(7:7)
cc1 7 1.2: PERF_RECORD_NAMESPACES 7/7 - nr_namespaces: 2
\t\t[0/net: 7/0xeffffff9, 1/uts: 7/0xeffffffe]
PERF_RECORD_FINISHED_ROUND
cc1 7 1.3: PERF_RECORD_EXIT(7:7):(1:1)\n'
check "task events are passed over in silence" gives \
	"$records\n$sample$records$sample\n$records" 'cc1;f 10'

long_symbol() {
	head -c 5000000 /dev/zero | tr '\0' x >"$tmp/symbol"
	printf 'cc1 1 1.0: 1 cycles:\n\t1 %s+0x1 (a)\n\t2 main (a)\n\n' \
		"$(<"$tmp/symbol")" | "$collapse" |
		cmp - <(echo "cc1;main;$(<"$tmp/symbol") 1")
}
check "a symbol of 5 MB" long_symbol

deep_stack() {
	{
		echo 'cc1 1 1.0: 1 cycles:'
		seq -f '	1 f%.0f (a)' 200000
		echo
	} | "$collapse" | cmp - <(echo "cc1;$(seq -f f%.0f -s ';' 200000 -1 1) 1")
}
check "a stack of 200,000 frames" deep_stack

# 90 MB in which no sample comes twice.
streams() {
	awk 'BEGIN {
		for (i = 0; i < 800000; i++)
			printf "node %d %d.5: 2 cycles:\n\t1 f (a)\n\t%x jit%d+0x%x (%s)\n\n",
			       i, i, i, i % 2, i,
			       "/a/rather/long/path/to/the/code/of/this/program"
	}' | ASHLAR_LIMIT=32M "$collapse" >"$tmp/folded"
	equal "$(xargs <"$tmp/folded")" "node;jit0;f 800000 node;jit1;f 800000"
}
check "memory follows the stacks and not the input" streams

stray_lines() {
	{
		yes $'Processed 90 events and lost 2 chunks!\n' | head -n 100 || true
		cat $profile
	} | folds_to plain 2>"$tmp/message"
	grep 'line 1: skipped' "$tmp/message"
	equal "$(grep -c skipped "$tmp/message")" 5
	grep 'another kind of event' "$tmp/message"
}
check "stray lines are skipped, with a few warnings" stray_lines

stray_line_in_a_stack() {
	sed '7a\  lexer.c:30' $profile | folds_to plain 2>"$tmp/message"
	grep 'line 8: skipped' "$tmp/message"
}
check "so is one amid a stack, by its number" stray_line_in_a_stack

empty_input() {
	"$collapse" </dev/null >"$tmp/folded" 2>&1
	cmp /dev/null "$tmp/folded"
}
check "empty input gives empty output" empty_input

# refuses MESSAGE INPUT [ARGUMENT...]
refuses() {
	printf %b "$2" >"$tmp/input"
	fails "$collapse" "${@:3}" <"$tmp/input" >"$tmp/folded" 2>"$tmp/message"
	grep -F "$1" "$tmp/message"
	cmp /dev/null "$tmp/folded"
}

huge='cc1 1 1.0: 10000000000000000000 cycles:\n\n'
check "perf.data is named as such" refuses 'binary perf.data' 'PERFILE2h\0\0\0'
check "so is UTF-16" refuses UTF-16 '\xff\xfec\0c\0'
check "endless binary input ends at once" refuses binary '' /dev/zero
check "a profile without stacks" refuses 'perf record -g' \
	'     cc1 1 1.0: 1 cycles:  4005b1 main+0x1 (/usr/bin/cc1)\n'
check "stacks that are folded already" refuses 'no call stacks' 'cc1;main 1\n'
check "a count that overflows" refuses '64 bits' "$huge$huge"
check "a missing file" refuses 'No such file' '' "$tmp/missing"
check "a directory" refuses 'Is a directory' '' "$tmp"
check "an unknown option" refuses Usage '' --most
check "a second file" refuses Usage '' $profile $profile

full_disk() {
	fails "$collapse" $profile 2>"$tmp/message" >/dev/full
	grep 'No space left' "$tmp/message"
}
check "a full disk is an error" full_disk

closed_output() {
	fails "$collapse" $profile 2>"$tmp/message" >&-
	grep 'standard output' "$tmp/message"
}
check "so is a closed stdout" closed_output
