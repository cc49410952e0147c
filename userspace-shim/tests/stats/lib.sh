# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash disable=SC2034
# What the tests of statistics files share.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

src=$top/userspace-shim/tests/stats
user=$tmp/user
ashlar=$O/ashlar
MiB=1048576
export ASHLAR_STATS=s

# build_user COMPILER OUTPUT LINK_ARGUMENT...
build_user() {
	"$1" -O1 -D_GNU_SOURCE -fno-builtin -Imodule/include -o "$2" "$src/user.c" "${@:3}" -pthread
}

# query FILTER: on the ranked processes of the directory.
query() {
	"$ashlar" stat --json s | jq -r ".processes | $1"
}

# holds FILTER: of the largest process.
holds() {
	equal "$(query ".[0] | def row(f): first(.usage[] | select(f)); $1")" true ||
		{ "$ashlar" stat s/*.stats && false; }
}

killed() {
	local status=0

	"$user" "$@" || status=$?
	equal $status 137
}

# start VERB...: sets $pid once the program has done "report".
start() {
	mkfifo ready
	"$user" "$@" >ready &
	pid=$!
	# shellcheck disable=SC2064 # $pid is known now.
	trap "kill -KILL $pid 2>/dev/null || true" EXIT
	read -r peak held _ <ready
}

stop() {
	kill -KILL "$(query '.[0].pid')"
	wait "$pid" || true
	trap - EXIT
}
