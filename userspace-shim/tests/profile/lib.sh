# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash disable=SC2034 # The scripts use these.
# What the tests of libashlar-profile.a share. LLVM=23 tests with clang-23,
# llvm-profdata-23 and so on.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

llvm=${LLVM:-19}
src=$top/userspace-shim/tests/profile
bin=$tmp/bin
ashlar=("-Wl,--whole-archive" "$O/libashlar-profile.a" "-Wl,--no-whole-archive")
declare -A flags=(
	[ir]='-fprofile-generate'
	[cov]='-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc'
	[byte]='-fprofile-instr-generate -fcoverage-mapping -mllvm -enable-single-byte-coverage'
)
export LLVM_PROFILE_FILE=p.profraw
unset __LLVM_PROFILE_RT_INIT_ONCE

# cc KIND OUTPUT ARGUMENT...
cc() {
	# shellcheck disable=SC2086 # Several flags.
	"clang-$llvm" -O1 -fPIC -Qunused-arguments ${flags[$1]} -o "$bin/$2" "${@:3}"
}

# run PROGRAM VERB...: it must exit with 0 and say nothing.
run() {
	equal "$("$bin/$1" "${@:2}" 2>&1 || echo "status $?")" ''
}

# killed PROGRAM VERB...
killed() {
	equal "$("$bin/$1" "${@:2}" kill 2>&1 || echo "status $?")" 'status 137'
}

# start PROGRAM VERB...: returns when it has reached "pause". Sets $pid, and
# $resume, to which a line is written to let it go on.
start() {
	local fifo line

	fifo=$(mktemp -u -p "$tmp")
	mkfifo "$fifo.in" "$fifo.out"
	timeout 60 "$bin/$1" "${@:2}" <"$fifo.in" >"$fifo.out" &
	pid=$!
	exec {resume}>"$fifo.in"
	read -r line <"$fifo.out"
	equal "$line" ready
}

# finish PID RESUME [STATUS]
finish() {
	local status=0

	echo >&"$2"
	wait "$1" || status=$?
	equal $status "${3:-0}"
}

# calls FUNCTION FILE...: prints its count, or any complaint of the tool.
calls() {
	"llvm-profdata-$llvm" merge --text -o - "${@:2}" 2>"$tmp/complaints" |
		awk -v name="^(.*[;:])?$1\$" '$0 ~ name { found = 1 }
			found == 1 && /^# Counter Values/ { getline; print; found = 2 }'
	cat "$tmp/complaints"
}

hits() {
	calls hit "$@"
}

show() {
	"llvm-profdata-$llvm" show --all-functions --counts --ic-targets --memop-sizes "$1" 2>&1
}

files() {
	find . -type f -printf '%P\n' | sort | xargs
}

# steps_aside MESSAGE COMMAND...
steps_aside() {
	"${@:2}" 2>"$tmp/stderr"
	cat "$tmp/stderr"
	equal "$(wc -l <"$tmp/stderr")" 1
	grep "^ashlar: .*$1" "$tmp/stderr"
}
