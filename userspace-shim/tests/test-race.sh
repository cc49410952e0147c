#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar race. No test here depends on how fast the machine is.
# Needs: jq libjemalloc2 python3
# shellcheck disable=SC2016 # jq and child shells expand what is in quotes.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

sources=userspace-shim/tests/tools
bump=$tmp/libbump.so
export TMPDIR=$tmp

gcc -shared -fPIC -fno-builtin -o "$bump" $sources/bump-malloc.c || exit
gcc -shared -o "$tmp/libempty.so" userspace-shim/bench/empty.c || exit

race() {
	"$O/ashlar" race "$@" >"$tmp/out" 2>"$tmp/err"
}

# holds FILTER: the last race's JSON satisfies it.
holds() {
	cat "$tmp/out"
	jq -e "$@" "$tmp/out"
}

# refused STATUS MESSAGE ARGUMENT...
refused() {
	local status=0

	race "${@:3}" || status=$?
	cat "$tmp/err"
	equal $status "$1"
	grep -qF -- "$2" "$tmp/err"
	[ ! -s "$tmp/out" ]
}

statistics() {
	gcc -O2 -o "$tmp/interval-test" $sources/interval-test.c \
		userspace-shim/tools/race/interval.c -lm
	"$tmp/interval-test"
}
check "race: its 95% intervals hold the truth 95 times in 100" statistics

default_field() {
	race --json -n 2 -- true
	holds '[.results[].name] as $raced | .baseline == "system" and
		$raced[:4] == ["ashlar", "ashlar-run", "glibc-thp", "jemalloc"] and
		($raced + [.skipped[].name] | length) == 7 and
		(.results[3].library | test("^/.*/libjemalloc.so.2$"))'
	grep -q '^\[1/[0-9]\] ashlar' "$tmp/err"
	race --quiet --only ASHLAR -n 2 -- true
	grep -E '^ashlar +([0-9.]+ \[[0-9.]+, [0-9.]+\]  ){2}[a-z0-9]' "$tmp/out"
	[ ! -s "$tmp/err" ]
}
check "race: Ashlar and the installed peers race by default" default_field

# An honest 95% interval is wrong now and then, but not five times in a row.
against_itself() {
	for _ in 1 2 3 4 5; do
		race --only system "$1" -n 6 -- awk 'BEGIN { while (i++ < 2e5); }'
		cat "$tmp/out"
		grep -q '^system .*  no measurable difference$' "$tmp/out" && return
	done
	return 1
}
check "race: glibc duels itself to no measurable difference" against_itself --duel
check "race: and likewise in turns" against_itself --turns

finds_a_known_cost() {
	race --json --only '' --with heavy="$bump" --env heavy:BALLAST=64 \
		--duel -n 10 -- true
	holds '.results[0] | .name == "heavy" and (.samples | length) == 10 and
		.time.verdict == "slower" and .memory.verdict == "more" and
		(.memory.value / 1048576 | . > 63 and . < 70) and
		.time.low < .time.ratio and .time.ratio < .time.high'
	race --only system --baseline heavy --with heavy="$bump" \
		--env heavy:BALLAST=64 --duel -n 10 -- true
	grep '^system .*% less time, .*% less memory$' "$tmp/out"
}
check "race: finds a known cost in time and memory, from either side" \
	finds_a_known_cost

ratios_follow_from_samples() {
	local method clock

	for method in duel:cpu turns:wall; do
		clock=${method#*:}
		race --json --only ashlar --"${method%:*}" -n 4 -- sleep 0.02
		holds --arg clock "$clock" '.results[0] | .time.ratio /
			([.samples[] | .contender[$clock] / .baseline[$clock] | log] |
			 add / length | exp) | . > 0.999 and . < 1.001'
	done
}
check "race: duels compare CPU time, and turns elapsed time" \
	ratios_follow_from_samples

order_of_turns() {
	race --only '' --with b="$bump" --env b:SIDE=b -n 4 \
		--prepare "printf . >>$tmp/order" -- \
		sh -c 'printf "${SIDE-a}" >>"$0"' "$tmp/order"
	equal "$(cat "$tmp/order")" .a.b.b.a.a.b.b.a.a.b
}
check "race: turns alternate, each run after --prepare" order_of_turns

# Either side of the pipe waits for the other, so only a real duel ends.
duel_is_at_once_on_one_core() {
	mkfifo "$tmp/pipe"
	race --only '' --with b="$bump" --env b:SIDE=b --duel -n 2 -- timeout 60 sh -c '
		cpus=$(grep Cpus_allowed_list /proc/$$/status)
		if [ "$SIDE" ]; then echo "$cpus" >"$0"; exit; fi
		[ "$(cat "$0")" = "$cpus" ] && [ "$(nproc)" = 1 ]' "$tmp/pipe"
}
check "race: a duel runs both sides at once, on one core" \
	duel_is_at_once_on_one_core

short_command_takes_turns() {
	race --json --only ashlar -n 2 -- true
	holds '.method == "turns"'
	race --json --only ashlar -n 2 -- python3 -c \
		'import time
while time.process_time() < 0.06: pass'
	holds '.method == "duel"'
}
check "race: picks turns for a short command, a duel for a long one" \
	short_command_takes_turns

cold_idles() {
	race --json --only ashlar --turns --cold=0.2 -n 2 -- \
		sh -c 'date +%s.%N >>"$0"' "$tmp/starts"
	holds '.idle == 0.2'
	awk 'NR > 1 && $1 - last < 0.2 { soon = 1 } { last = $1 }
		END { exit soon || NR != 4 }' "$tmp/starts"
}
check "race: a cold race idles before every run" cold_idles

input_is_fresh() {
	echo text >"$tmp/input"
	race --only ashlar -n 2 --duel --input "$tmp/input" -- grep text
	refused 125 'each run can read anew' --input <(echo text) -- cat
}
check "race: every run reads --input from its start" input_is_fresh

needs_real_takeover() {
	refused 125 'libempty.so does not take over malloc' \
		--with "$tmp/libempty.so" -- true
	refused 125 'invalid ELF header' --with README=Makefile -- true
	refused 125 'No such file' --with "$tmp/absent.so" -- true
	LD_PRELOAD=$bump refused 125 'libbump.so is preloaded' -- true
	race --only '' --with "$tmp/libempty.so" --no-check -n 2 -- true
	grep '^libempty.so ' "$tmp/out"

	echo 'int main(void) { return 0; }' | gcc -static -x c -o "$tmp/static" -
	refused 125 'is statically linked' -- "$tmp/static"
}
check "race: refuses a library that does not take over malloc" needs_real_takeover

failing_commands() {
	refused 1 'failed on system with status 3' -- sh -c 'echo why >&2; exit 3'
	grep -q '| why' "$tmp/err"
	refused 1 'failed on b: Killed' --only '' --with b="$bump" \
		--env b:SIDE=b -n 2 -- sh -c '[ -z "$SIDE" ] || kill -KILL $$'
	fails race --json --only '' --with b="$bump" --env b:SIDE=b -n 2 -- \
		sh -c '[ -z "$SIDE" ]'
	holds '. == {version: 1, failed: "b"}'
	refused 1 'use --turns' --duel -n 2 -- mkdir "$tmp/once"
	refused 1 'the --prepare command failed' --prepare false -- true
	refused 1 'Stopped' -- sh -c 'kill -STOP $$'
	refused 127 'cannot run no-such-command' -- no-such-command
}
check "race: a failed run ends it, with the cause and no figures" failing_commands

damaged_program() {
	local size status

	for size in 3 20 64 200 700 1100; do
		head -c $size /bin/true >"$tmp/cut"
		chmod +x "$tmp/cut"
		status=0
		(cd "$tmp" && race --only ashlar -- ./cut) || status=$?
		cat "$tmp/err"
		[[ $status =~ ^(1|125|126|127)$ ]]
	done
}
check "race: a program cut short is an error, not a crash" damaged_program

bad_options() {
	refused 125 'no command' --
	refused 125 "not '1'" -n 1 -- true
	refused 125 "not '5x'" --rounds 5x -- true
	refused 125 "not 'nan'" --cold=nan -- true
	refused 125 "called 'hoard'" --only ashlar,hoard -- true
	refused 125 'nothing is left' --only '' -- true
	refused 125 'two contenders' --with ashlar="$bump" -- true
	refused 125 'NAME:VARIABLE=VALUE' --env A=1 -- true
	refused 125 '--duel goes with neither' --duel --prepare true -- true
	refused 125 'CPU 1023' --cpu 1023 -- true
}
check "race: bad options are refused by name" bad_options

awkward_text() {
	local word=$'"\\\n\e[31m é\xff\xed\xa0\x80' file="$tmp/a b:c=d.so"

	cp "$bump" "$file"
	race --json --only '' --with "$file" --with "$word=$bump" -n 2 -- true "$word" ''
	python3 - "$tmp/out" "$(realpath "$file")" <<-'END'
		import json, sys
		race = json.load(open(sys.argv[1], encoding="utf-8"))
		word = '"\\\n\x1b[31m \xe9' + "\ufffd" * 4
		assert race["command"] == ["true", word, ""], race
		assert [r["name"] for r in race["results"]] == ["a b:c=d.so", word], race
		assert race["results"][0]["library"] == sys.argv[2], race
	END
	race --only '' --with "$word=$bump" -n 2 -- true
	grep -F '\x0a\x1b[31m é\xff' "$tmp/out"
	fails grep -q $'\e' "$tmp/out" "$tmp/err"
}
check "race: awkward text stays text, in JSON and on the terminal" awkward_text

# The pipe ends only when the last of the command's processes has gone.
signal_ends_the_command() {
	local pid status=0

	mkfifo "$tmp/alive"
	"$O/ashlar" race -- sh -c '(echo started; sleep 600) >"$0"; true' "$tmp/alive" &
	pid=$!
	{
		read -r _
		kill $pid
		timeout 60 cat
	} <"$tmp/alive"
	wait $pid || status=$?
	equal $status 143
}
check "race: a signal ends the command's processes too" signal_ends_the_command
