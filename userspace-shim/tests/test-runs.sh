#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# What ashlar stat makes of the runs that ashlar heap has kept.
# Needs: jq xxd libxml2-utils util-linux
# shellcheck source=userspace-shim/tests/watch/lib.sh
. "$(dirname "$0")/watch/lib.sh"

# checkout NAME MIB_OF_B...: a build in a tree of its own, whose program is then deleted.
checkout() {
	mkdir -p "$tmp/$1/out"
	cd "$tmp/$1/out"
	gcc -pthread "$tmp/job.o" -o compiler "-Wl,--build-id=0x$(xxd -p <<<"$1")"
	"$ashlar" heap --keep "$tmp/$1.kept" sh -c "
		./compiler parse 20 -- $tmp/$1/one/util.c
		./compiler parse 40 -- $tmp/$1/two/util.c
		./compiler parse 20 ${*:2} -- ../b.c
		./compiler parse 8 -- ../only-$1.c"
	rm compiler
}

make_runs() {
	build_job job
	checkout old
	checkout new optimize 10
}

against() {
	"$ashlar" stat --against "$tmp/old.kept" "$tmp/new.kept" | tee table
	grep -E '^Jobs: 1 grew, 0 shrank, . stayed within 2.0 MiB, 1 new, 1 gone' table
	grep -E '^ +2.\.. MiB +3.\.. MiB +\+(9|10)\.. MiB +\+4.\..% +compiler \.\./b\.c$' table
	grep -E ' new +compiler \.\./only-new\.c$' table
	equal "$(grep -A9 '^What grew in compiler ../b.c' table | sed 1d | xargs)" \
		'+10.0 MiB optimize < obey_all < main'
	"$ashlar" stat --json --against "$tmp/old.kept" --fail-over 10% "$tmp/new.kept" >json || true
	equal "$(jq -c '[.jobs[] | select(.over) | [.job, .stacks[].growth]]' json)" \
		"[[\"../b.c\",$((10 * MiB))]]"
}

# status_is STATUS ARGUMENT...
status_is() {
	local status=0

	"$ashlar" stat "${@:2}" 2>stderr || status=$?
	equal $status "$1"
}

fail_over() {
	status_is 1 --against "$tmp/old.kept" --fail-over 10% "$tmp/new.kept"
	status_is 1 --against "$tmp/old.kept" --fail-over '37.5 %' "$tmp/new.kept"
	status_is 0 --against "$tmp/old.kept" --fail-over 60% "$tmp/new.kept"
	status_is 0 --against "$tmp/new.kept" --fail-over 0% "$tmp/old.kept"
	status_is 0 --against "$tmp/new.kept" --fail-over 0% "$tmp/new.kept"
}

# As from "make -C TREE": the names differ in their first parts, or are mere commands.
from_outside() {
	"$ashlar" heap --keep a sh -c 'job parse 9 -- a/x/u.c; job parse 30 -- a/y/u.c; job parse 10'
	"$ashlar" heap --keep b sh -c 'job parse 30 -- b/y/u.c; job parse 9 -- b/x/u.c; job parse 20'
	"$ashlar" stat --against a b | tee table
	grep '^Jobs: 1 grew, 0 shrank, 3 stayed .* 0 new, 0 gone' table
	grep '% *job parse 20$' table
}

without_the_watcher() {
	ASHLAR_STATS=a "$ashlar" run job parse 9 -- /old/x.c
	ASHLAR_STATS=b "$ashlar" run job parse 19 -- /new/x.c
	status_is 1 --against a --fail-over 50% b
	status_is 125 --timeline out.svg a
	grep 'no record of a build' stderr
}

# refuses MESSAGE ARGUMENT...
refuses() {
	status_is 125 "${@:2}"
	grep -e "$1" stderr
}

bad_options() {
	local run=$tmp/new.kept

	for limit in 10 -5% ten% '' nan% 10%%; do
		refuses 'takes a percentage' --against "$run" --fail-over "$limit" "$run"
	done
	mkdir empty
	refuses 'goes with --against' --fail-over 10% "$run"
	refuses 'holds no run' --against empty "$run"
	refuses 'No such file' --against "$run" absent
	refuses 'command of their own' --against "$run" --stacks "$run"
	refuses 'will not replace' --trace "$run/0.build" "$run"
	refuses 'No space' --timeline /dev/full "$run"
	"$ashlar" heap --keep other true
	refuses 'no job in common' --against other "$run"
}

# The stored build had 100 MiB free. See its report in version-1.txt.
stored() {
	mkdir k
	xxd -r "$src/version-1.hex" k/0.build
}

version_1() {
	stored
	"$ashlar" stat k | diff -u "$src/version-1.txt" -
}

# fits MIB TEXT: jobs of 10, 20, 30 and 40 MiB ran.
fits() {
	printf '%016x' $(($1 * MiB)) | fold -w2 | tac | xxd -r -p -seek 24 - k/0.build
	"$ashlar" stat k | grep -e "$2"
}

the_j_that_fits() {
	stored
	fits 35 'Not even -j1 fits'
	fits 65 '^-j1 fits'
	fits 75 '^-j2 fits'
	fits 95 '^-j3 fits'
	fits 105 '^Any -j fits'
}

timeline() {
	stored
	"$ashlar" stat --timeline out.svg k
	xmllint --xpath 'string(/)' out.svg >text
	grep "worst moment: $("$ashlar" stat k | sed -n '1s/The build held \(.*\) at .*/\1/p')" text
	grep 'free at the start: 100.0 MiB' text
	equal "$(grep -c '^static-job [1-4]0.c ([1-4]0.. MiB' text)" 4
}

trace() {
	stored
	"$ashlar" stat --trace - k | jq '.traceEvents' >events
	equal "$(jq 'map(select(.ph == "C").args.bytes) | max' events)" "$(query .build.peak)"
	equal "$(jq 'map(select(.cat == "job" and (.name | test("0.c$"))).tid) | unique | length' events)" 4
}

names_stay_text() {
	local name=$'<b>&"\e[2J\xff.c'

	"$ashlar" heap --keep k job parse 20 -- "$name" 2>report
	"$ashlar" stat --timeline out.svg --trace trace k
	"$ashlar" stat --svg flame.svg k
	"$ashlar" stat --against k k >table
	fails grep $'\e' report out.svg flame.svg trace table
	xmllint --xpath 'string(/)' out.svg | grep -F 'job <b>&"\x1b[2J\xff.c ('
	xmllint --xpath 'string(/)' flame.svg | grep -F 'job <b>&"\x1b[2J\xff.c. Live at the peak'
	jq -r '.traceEvents[].name' trace | grep -aF $'job <b>&"\e[2J'
}

damaged_records() {
	stored
	cp k/0.build good
	head -c -20 good >k/0.build
	"$ashlar" stat k | grep 'record ends early'
	for patch in 0:00:'not an Ashlar' 8:02:newer 36:ffffffff:damaged; do
		IFS=: read -r offset bytes message <<<"$patch"
		cp good k/0.build
		xxd -r -p -seek "$offset" - k/0.build <<<"$bytes"
		refuses "0.build: .*$message" k
	done
}

check 'two checkouts are built' make_runs
scenario 'jobs are compared, with the stacks that grew in programs that are gone' against
scenario '--fail-over' fail_over
scenario 'jobs are paired by the ends of their names' from_outside
scenario 'runs of plain ASHLAR_STATS are compared too' without_the_watcher
scenario 'bad options' bad_options
scenario 'a record of version 1 is read' version_1
scenario 'the -j that fits' the_j_that_fits
scenario 'the timeline' timeline
scenario 'the trace' trace
scenario 'names stay text' names_stay_text
scenario 'damaged records' damaged_records
