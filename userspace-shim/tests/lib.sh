# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# What the user-space tests share, on top of scripts/testlib.sh.
# shellcheck source=scripts/testlib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/testlib.sh"

unset "${!ASHLAR_@}" LD_PRELOAD
ulimit -c 0

# variant NAME [VARIABLE=VALUE | FILE]...: builds FILEs in $O/variants/NAME. The
# flags of the main build may not suit another compiler, so they stay out.
variant() {
	local dir=$O/variants/$1 word words=()

	for word in "${@:2}"; do
		[[ $word == *=* || $word == all ]] || word=$dir/$word
		words+=("$word")
	done
	O=$dir build_alone CC=gcc CPPFLAGS= CFLAGS=-O2 LDFLAGS= "${words[@]}"
}

# scenario DESCRIPTION COMMAND...: a check that runs in an empty directory.
scenario() {
	check "$1" in_new_directory "${@:2}"
}

in_new_directory() {
	cd "$(mktemp -d -p "$tmp")" || return
	"$@"
}

limit_message='ashlar: out of memory: this process has reached its ASHLAR_LIMIT'

# limited_output COMMAND...: all that it prints, but for ASHLAR_LIMIT's one line.
limited_output() {
	local output status=0

	output=$("$@" 2>&1) || status=$?
	sed "0,/^$limit_message\$/{//d}" <<<"$output"
	return $status
}

# silently COMMAND...: it must succeed, and print nothing but that line.
silently() {
	local output status=0

	output=$(limited_output "$@") || status=$?
	equal "$output" ''
	return $status
}

# limited ULIMIT_OPTION KIB COMMAND...
limited() {
	(ulimit "$1" "$2" && "${@:3}")
}

# bounded COMMAND...: a hang fails it, even with every signal blocked.
bounded() {
	timeout -s KILL 120 "$@"
}

# check_or_skip DESCRIPTION COMMAND...: status 77 says that it cannot be done here.
check_or_skip() {
	local output status=0

	output=$("${@:2}" 2>&1) || status=$?
	if [ $status = 77 ]; then
		echo "ok - $1 # SKIP $output"
	else
		check "$1" equal "$status$output" 0
	fi
}

# group LABEL GROUP COMMAND...: a test for each of the contract's cases in the
# group, but for those that match $except. Each gets the words of $numbers.
group() {
	local name names

	names=$("${@:3}" --list "$2")
	[ -n "$names" ] || echo "not ok - $1: no $2 cases"
	for name in $names; do
		# shellcheck disable=SC2053,SC2086 # A pattern, and words.
		[[ $name == ${except-} ]] ||
			check "$1: $name" silently "${@:3}" "$name" ${numbers-}
	done
}
