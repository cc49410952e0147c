#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar race on whole builds: --scratch, and runs that have nothing left to do.
# Needs: jq perl
# shellcheck disable=SC2016 # jq and child shells expand what is in quotes.
# shellcheck source=userspace-shim/tests/racelib.sh
. "$(dirname "$0")/racelib.sh"

export TMPDIR="$tmp/scratch's parent"
mkdir "$TMPDIR"

# It takes the same CPU time on any machine, and nearly all outside the kernel.
busy='perl -e "until ((times)[0] > 0.1) { for (1 .. 1e4) {} }"'

race() {
	"$O/ashlar" race --only system -n 2 "$@" >out 2>err
}

nothing_is_left() {
	equal "$(ls -A "$TMPDIR")" ''
}

builds_duel() {
	cat >build <<-END
		#!/bin/sh -e
		[ "\$(ls -A)" = configured ] && read -r line && [ "\$line" = text ] || exit 1
		mkdir -p locked/in && chmod 0 locked
		ln -s "$PWD/kept" link
		pwd >>"$PWD/places"
		$busy
	END
	chmod +x build
	mkdir kept
	echo text >kept/input
	race --json --scratch --warmup 0 --input kept/input --prepare 'touch configured' ./build
	jq -e '.method == "duel"' out
	equal "$(sort places | uniq -c | awk '{ print $1 }' | xargs)" '3 2'
	grep -E '^\[1/1\] system: 2 rounds, about [0-9]+ (s|min) left$' err
	[ -e kept/input ]
	nothing_is_left
}
scenario "builds duel, each prepared in an empty directory that is then removed" builds_duel

outputs() {
	local here='perl -e "open F, q(>f); print F \$ENV{PWD}; exit !-e qq(\$ENV{PWD}/f)"'

	"$O/ashlar" race -n 2 --scratch --output f --command a="$here" --command b="$here" >out
	grep 'All wrote the same' out
	fails "$O/ashlar" race --scratch --command a='sort -o f /dev/null' \
		--command b='sort -o f /etc/passwd' 2>err
	grep differs err
	[ ! -e f ]
}
scenario "PWD is that directory, and output files are compared there" outputs

failures() {
	touch source
	refused 1 'give it absolute paths' --scratch cat source
	refused 127 'cannot run' --scratch ./missing
	TMPDIR=missing refused 125 "cannot create a directory in $PWD/missing" --scratch true
	nothing_is_left
}
scenario "a failure says why, and leaves nothing behind" failures

interrupted() {
	local status=0

	mkfifo started
	"$O/ashlar" race --scratch sh -c 'touch file; echo >"$0"; exec sleep 600' "$PWD/started" &
	read -r <started
	kill $!
	wait $! || status=$?
	equal $status 143
	nothing_is_left
}
scenario "nor does a signal" interrupted

nothing_to_do() {
	local build=(sh -c "[ -e built ] || $busy; : >built") options

	for options in '' '--turns' '--turns --warmup 0'; do
		rm -f built
		# shellcheck disable=SC2086 # Several words.
		refused 1 'nothing left to do' $options "${build[@]}"
	done
	rm built
	race --no-check "${build[@]}"
}
scenario "a build that does its work only once gets no verdict" nothing_to_do
