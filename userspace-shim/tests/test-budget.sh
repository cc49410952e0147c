#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# --memory keeps a build inside its budget, learns from a history, and reports.
# Needs: jq ninja-build
# shellcheck disable=SC2016 # Child shells expand what is in single quotes.
# shellcheck source=userspace-shim/tests/budget/lib.sh
. "$(dirname "$0")/budget/lib.sh"

tools=userspace-shim/tools
gcc -O2 -D_GNU_SOURCE -o "$tmp/policy-test" "$src/policy-test.c" \
	$tools/budget/policy.c $tools/common/text.c -lm || exit
for name in $("$tmp/policy-test" --list); do
	check "policy: ${name//_/ }" "$tmp/policy-test" "$name"
done

# refused MESSAGE OPTION...
refused() {
	local command status

	for command in run heap; do
		status=0
		"$ashlar" $command "${@:2}" -- touch ran 2>err || status=$?
		equal $status 125
		grep -e "$1" err
		[ ! -e ran ]
	done
}

bad_sizes() {
	local size

	for size in '' G -1G +1G 8X 8GG '8G ' 1,5G 1.2.3G 1e3M 0x10G inf nan 50% automatic; do
		refused 'takes a size such as 8G' --memory "$size"
	done
	refused 'add a unit' --memory 8192
	refused 'less than 1M' --memory 0
	refused 'less than 1M' --memory 0.5M
	refused 'more than the limit' --memory 99999999999999999999G
	refused 'needs --memory' --history file
	refused 'needs the name' --memory 1G --history ''
}
scenario "a size that makes no sense is refused before anything runs" bad_sizes

good_sizes() {
	local size

	for size in 1.5M 1.5m 1536K 1536kb '1.5 MiB' 1572864 01.5M; do
		within "$size" job +3 noticed
		grep 'with a budget of 1.5 MiB' err
	done
}
side_by_side "sizes are read as people type them" good_sizes

unreached() {
	local status=0

	makefile 'job +4 noticed' 'job +4 noticed' >Makefile
	silently within auto make -j2
	equal "$(echo in | within 1T A=1 sh -c 'cat; echo $A')" $'in\n1'
	within 1T sh -c 'exit 42' || status=$?
	equal $status 42
	within 1T no-such-command || status=$?
	equal $status 127
	# Without a budget, the command still takes ashlar's place.
	(watched run sh -c '[ $$ = $WATCHER ]')
}
side_by_side "a budget that is not reached changes nothing, and prints nothing" unreached

six_jobs=('job noticed +16 noticed -o out'{1..6})

# keeps_to_two COMMAND...
keeps_to_two() {
	learn "$@"
	within 44M "$@"
	equal "$(wc -l <err)" 1
	some_waited
	fails grep passed err
	(($(ledger_peak) <= 32))
}

under_make() {
	makefile "${six_jobs[@]}" >Makefile
	keeps_to_two make -j6
}
side_by_side "make: with a history, the total stays inside the budget" under_make

under_ninja() {
	printf 'rule job\n  command = job noticed +16 noticed -o $out\n' >build.ninja
	printf 'build out%d: job\n' {1..6} >>build.ninja
	keeps_to_two ninja -j6
}
side_by_side "ninja: the same" under_ninja

under_a_script() {
	echo 'for i in 1 2 3 4 5 6; do job noticed +16 noticed -o out$i & done; wait' >script
	keeps_to_two sh script
	within 44M sh -c 'sh script & until grep -q "^State:.T" /proc/$!/status; do sleep 0.02; done; wait'
}
side_by_side "a script that runs jobs side by side is paused as make is" under_a_script

learns_from_this_build() {
	makefile "${six_jobs[@]}" >Makefile
	within 44M sh -c 'job +16 noticed; make -j6'
	some_waited
	(($(ledger_peak) <= 32))
}
side_by_side "without a history, earlier jobs tell what to expect" learns_from_this_build

# Each step waits for the watcher, so that the load on this machine does not matter.
first_jobs() {
	local steps='+3 noticed +3 noticed +3 noticed +3 noticed +3 noticed'

	makefile "job $steps -o out"{1..4} >Makefile
	within 48M make -j4
	some_waited
	(($(ledger_peak) <= 48))
}
side_by_side "the first jobs of all do not grow side by side until none can finish" first_jobs

giant_in_other_checkout() {
	mkdir one two
	cd one
	makefile 'job noticed +8 noticed -o $(CURDIR)/small' 'job noticed +32 noticed $(CURDIR)/giant' \
		'job noticed +8 noticed $(CURDIR)/small' >Makefile
	learn make
	cp Makefile history ../two
	cd ../two
	within 38M make -j3
	equal "$(ledger_peak)" 32
	equal "$(grep -c ' job' history)" 3
}
side_by_side "a giant is known before it starts, in another checkout too" giant_in_other_checkout

outgrown() {
	learn sh -c 'job noticed +1 noticed a.c | job +12 copy b.c'
	within 20M sh -c 'job noticed noticed +12 noticed a.c | job +12 copy b.c'
	grep 'budget of 20.0 MiB, passed because' err
}
side_by_side "a build that passes its budget says so" outgrown

peak_in_history() {
	awk -v name="$1" '$NF == name { print int($1 / 2^20) }' history
}

history_follows_jobs() {
	learn job +8 noticed a.c
	learn job +4 noticed b.c
	equal "$(peak_in_history a.c) $(peak_in_history b.c)" '8 4'
	fails learn job +4 noticed a.c touch=/no/such/file
	equal "$(peak_in_history a.c)" 8
	learn job +4 noticed a.c
	equal "$(peak_in_history a.c)" 4
}
side_by_side "history: it keeps other jobs, and a failed build lowers nothing" history_follows_jobs

# The key is pinned here, since stored histories depend on it.
stored_history() {
	printf '\xef\xbb\xbf# ashlar history 1\r\n\r\n%s\r\n12 34\r\n-1 %016d\n99' \
		'9437184 df835240f87af3f0 job for a.c' 1 >history
	fails learn job +4 noticed a.c touch=/no/such/file
	equal "$(peak_in_history a.c)" 9
	equal "$(wc -l <history)" 2
}
side_by_side "history: version 1 is read, around damaged lines" stored_history

unusable_histories() {
	local name

	printf '# ashlar hi' >history
	silently learn env job +4 noticed a.c
	equal "$(peak_in_history a.c)" 4
	head -c 5000 /dev/zero | tee zeros >history
	learn job +4 noticed a.c
	equal "$(peak_in_history a.c)" 4
	cmp zeros history.damaged
	echo 'all: precious' | tee text >history
	learn true
	cmp text history
	grep 'left as it is' err
	mkfifo fifo
	ln -s history.damaged link
	for name in . fifo /dev/null text/below new/directory/file link; do
		bounded "$ashlar" run --memory 1G --history $name true
	done
	[ -p fifo ] && [ -L link ] && [ -s new/directory/file ]
}
side_by_side "history: none is an error, and no other file is lost" unusable_histories

shared_history() {
	local name

	for name in {a..f}.c; do
		watched run --memory 1T --history history job +3 noticed "$name" &
	done
	wait
	equal "$(grep -c ' job for ' history)" 6
}
side_by_side "history: builds that share one all leave their jobs in it" shared_history

heap_shows_waits() {
	makefile "${six_jobs[@]}" >Makefile
	learn make -j6
	subcommand=heap within 44M --keep kept make -j6
	some_waited
	"$ashlar" stat --trace trace.json kept
	jq -e '[.. | objects | select(.cat == "wait")] | length > 0' trace.json
	"$ashlar" stat --timeline timeline.svg kept
	grep -q 'waited .* for memory' timeline.svg
}
side_by_side "heap: it takes a budget, and its timeline and trace show the waits" heap_shows_waits
wait
