# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash disable=SC2034
# What the tests of watched builds share. No test depends on how soon the watcher
# runs: jobs hold still until the live record shows that they were seen.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

src=$top/userspace-shim/tests/watch
ashlar=$O/ashlar
MiB=1048576
unset DEBUGINFOD_URLS MAKEFLAGS
PATH=$tmp/bin:$PATH

# build_job NAME FLAG...
build_job() {
	mkdir -p "$tmp/bin"
	[ -e "$tmp/job.o" ] ||
		gcc -O1 -D_GNU_SOURCE -fno-builtin -fno-optimize-sibling-calls \
			-c "$src/job.c" -o "$tmp/job.o"
	gcc -pthread "$tmp/job.o" -o "$tmp/bin/$1" "${@:2}"
}

# query FILTER: on the run that is kept in $kept, or k. of(REGEX) is a process.
query() {
	"$ashlar" stat --json "${kept-k}" | jq -r "def MiB: . * $MiB;
		def of(\$regex): first(.processes[] | select(.command | join(\" \") | test(\$regex)));
		def within(\$least; \$most): . >= (\$least | MiB) and . <= (\$most | MiB); $1"
}

holds() {
	equal "$(query "$1")" true || { "$ashlar" stat "${kept-k}" && false; }
}

# await COMMAND...
await() {
	for tries in {10..200}; do
		"$@" >/dev/null 2>&1 && return
		sleep "$((tries * 4))e-3"
	done
	"$@"
}

# start COMMAND...: its jobs stay at "hold" until finish.
start() {
	exec 8>gate
	flock 8
	"$ashlar" heap --keep "${kept-k}" -- "$@" >stdout 2>report 8>&- &
	watcher=$!
}

# finish [STATUS]
finish() {
	local status=0

	exec 8>&-
	wait "$watcher" || status=$?
	cat report
	equal $status "${1-0}"
}

# held MIB COMMAND...: runs it, and lets its jobs go once they have that much.
held() {
	start "${@:2}"
	await holds ".build.peak >= ($1 | MiB)"
	finish "${status-0}"
}
