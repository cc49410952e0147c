#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar race --command. No test here depends on how fast the machine is.
# Needs: jq
# shellcheck disable=SC2016 # jq, ashlar and child shells expand what is in quotes.
# shellcheck source=userspace-shim/tests/racelib.sh
. "$(dirname "$0")/racelib.sh"

race() {
	"$O/ashlar" race -n 2 "$@" >out 2>err
}

holds() {
	cat out
	jq -e "$@" out
}

finds_a_known_cost() {
	local light='dd if=/dev/zero of=/dev/null count=1 bs=1'

	race --json --duel -n 6 --command system="$light" --command ashlar="${light}00M"
	holds '.baseline == "system" and .command[-1] == "bs=1" and .skipped == [] and
		(.results | length) == 1 and (.results[0] | .name == "ashlar" and
		.library == null and .command[-1] == "bs=100M" and
		.time.verdict == "slower" and .memory.value > 1e8 and .memory.baseline < 2e7)'
	race --baseline C --command a=true --command b=true --command c=true
	grep '^Ratios to c ' out
	equal "$(grep -oE '^[abc] ' out | xargs)" 'a b'
}
scenario "commands race against the first, or against --baseline" finds_a_known_cost

words() {
	WORD='x y' race --json --command a="true 'a b' \"\$WORD\" \\; '' -DX=1" --command b=true
	holds '.command == ["true", "a b", "x y", ";", "", "-DX=1"]'
	refused 125 'needs a shell' --command a='true >file' --command b=true
	refused 125 'needs a shell' --command a='true $(touch file)' --command b=true
	[ ! -e file ]
	refused 125 'check its quotes' --command a="true 'b" --command b=true
	refused 125 'not set' --command a='$NO_SUCH_PREFIX/bin/true' --command b=true
}
scenario "a command is split as by a shell, but gets none" words

environment() {
	mkdir one two
	printf '#!/bin/sh\nprintf "%s$X" >>order\n' 1 >one/tool
	printf '#!/bin/sh\nprintf "%s$X" >>order\n' 2 >two/tool
	chmod +x ./*/tool
	race --env b:X=y --env b:PATH=two --warmup 0 --prepare 'printf . >>order' \
		--command a='PATH=one X=x tool' --command b=tool
	equal "$(cat order)" .1x.2y.2y.1x.1x.2y
}
scenario "each has its own variables and PATH, and --prepare precedes every run" environment

standard_output() {
	race --command a='echo same' --command b="printf 'same\n'"
	grep 'All wrote the same 5 bytes' out
	refused 1 'the output of c (5 bytes) differs from that of a (5 bytes)' --duel \
		--command a='echo same' --command b='echo same' --command c='echo sane'
	race --no-check --command a='echo same' --command b='echo other'
	grep 'Outputs were not compared' out
	race --command a=true --command b=true
	grep 'no output to compare' out
}
scenario "commands that print different things are refused" standard_output

output_files() {
	printf 'b\na\n' >in
	race --json --command a='sort in -o a' --command b='sort in -o b' --command c='sort in'
	holds '.compared == 4'
	refused 1 differs --command a='sort in -o a' --command b='sort -r in -o a'
	refused 1 differs --command a='sort in -o a' --command b='true -o a'
	refused 1 differs --output copy --command a='cp in copy' --command b='cp b copy'
	refused 1 'b did not write the file copy' --output copy \
		--command a='cp in copy' --command b=true
	race --output a:x --output b:y --command a='cp in x' --command b='cp in y'
	grep 'same 4 bytes' out
	refused 1 differs --only ashlar --output copy -- sh -c 'echo "$LD_PRELOAD" >copy'
}
scenario "so are those whose files differ, named by -o or --output" output_files

bad_options() {
	local two=(--command a=true --command b=true)

	refused 125 'give another --command' --command a=true
	refused 125 'two contenders' "${two[@]}" --command A=true
	refused 125 "takes NAME='COMMAND'" "${two[@]}" --command 'cc -DX=1'
	refused 125 "takes NAME='COMMAND'" "${two[@]}" --command =true
	refused 125 'is empty' "${two[@]}" --command c=X=1
	refused 125 'do not go with --command' --only a "${two[@]}"
	refused 125 'do not go with --command' "${two[@]}" --with libm.so.6
	refused 125 "'file.c' is outside" "${two[@]}" file.c
	refused 125 "called 'system'" "${two[@]}" --baseline system
	refused 125 'two files for a' "${two[@]}" --output x --output a:y
	refused 125 'does not go with --no-check' "${two[@]}" --output x --no-check
	refused 127 'cannot run no-such-command' "${two[@]}" --command c=no-such-command
	refused 1 'false failed on c' "${two[@]}" --command c=false
}
scenario "what makes no sense with commands is refused" bad_options
