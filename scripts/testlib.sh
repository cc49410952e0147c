# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# Sourced by every test script. Sets $top (the checkout, also the working
# directory), $O (the build directory) and $tmp (removed at exit).
set -uo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
O=${O:-$top/build}
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$top" || exit

# check DESCRIPTION COMMAND...: one test. COMMAND may be a function; it runs
# under "set -e", and its output is shown only if it fails.
check() {
	local description=$1 status

	shift
	(
		set -e
		"$@"
	) >"$tmp/check.log" 2>&1
	status=$?
	if [ $status = 0 ]; then
		echo "ok - $description"
	else
		echo "not ok - $description (status $status)"
		tail -n 40 "$tmp/check.log" | sed 's/^/# /'
	fi
}

# fails COMMAND...: "set -e" ignores "! COMMAND", so use this instead.
fails() {
	if "$@"; then
		echo "should have failed: $*"
		return 1
	fi
}

# equal ACTUAL EXPECTED
equal() {
	[ "$1" = "$2" ] && return
	printf 'got:      %s\nexpected: %s\n' "$1" "$2"
	return 1
}

# build MAKE_ARGUMENT...: a failed build ends the script.
build() {
	make -s -j"$(nproc)" O="$O" "$@" || exit
}

# Scripts run side by side, and some want the same files.
build_alone() {
	mkdir -p "$O"
	{
		flock 9
		build "$@"
	} 9>"$O/build.lock"
}
