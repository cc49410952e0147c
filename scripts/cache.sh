# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# Sourced by the scripts that keep large builds outside the checkout.

shopt -s inherit_errexit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/ashlar
# shellcheck disable=SC2034 # It is for those who source this.
scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# What the caller's make was told must not reach a build that all will share.
unset MAKEFLAGS MAKELEVEL MFLAGS O CC CFLAGS CXX CXXFLAGS CPPFLAGS LDFLAGS LLVM \
	ARCH CROSS_COMPILE KCFLAGS KBUILD_OUTPUT KCONFIG_CONFIG

die() {
	echo "${0##*/}: $*" >&2
	explained=yes
	exit 1
}

# cached NAME FUNCTION [WORD...]: prints the path of the cache entry NAME. If there
# is none, FUNCTION first fills it as its working directory. An entry counts only
# once it is complete, so an interrupted run is simply done again. Never call it
# in a condition, or before || or &&: bash would ignore FUNCTION's failures.
cached() {
	local entry=$cache/$1 explained=

	[ -e "$entry/.complete" ] || (
		trap '[ -e "$entry/.complete" ] || [ -n "$explained" ] ||
			stopped "preparing $entry failed"' EXIT
		mkdir -p "$cache"
		exec 9>"$entry.lock"
		if ! flock -n 9; then
			echo "Waiting for another run to prepare $1"
			flock 9
		fi
		[ ! -e "$entry/.complete" ] || exit 0
		rm -rf "$entry"
		mkdir "$entry"
		cd "$entry" || exit
		"${@:2}"
		touch "$entry/.complete"
	) >&2
	echo "$entry"
}

# stopped WHAT: dies, and names the cause if it is a full disk.
stopped() {
	local cause=

	[ ! -d "$cache" ] || [ "$(df -m --output=avail "$cache" | tail -n 1)" -ge 256 ] ||
		cause=": the disk that holds $cache is full"
	die "$1$cause. Run the same command again to go on from here."
}

# logged WHAT COMMAND...: shows the end of COMMAND's output only if it fails.
logged() {
	local output

	output=$("${@:2}" 2>&1) && return
	tail -n 30 <<<"$output" >&2
	stopped "$1 failed"
}
