# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash disable=SC2034
# What the tests of sampled stacks share.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

src=$top/userspace-shim/tests/stacks
sites=$tmp/sites
ashlar=$O/ashlar
MiB=1048576
cflags=(-O1 -fomit-frame-pointer -fno-builtin -fno-optimize-sibling-calls -D_GNU_SOURCE
	-I"$top/module/include" -pthread)
# Or the symbolizer would ask a server.
unset DEBUGINFOD_URLS

sampled() {
	ASHLAR_STATS=${stats-s} ASHLAR_STACKS=${interval-512K} bounded "$@"
}

# fold [OPTION]... PATH: for bytes() to read.
fold() {
	"$ashlar" stat --folded "$@" >folded 2>notes
}

# bytes REGEX: of the stacks that match it.
bytes() {
	sed -E 's/ ([0-9]+)$/\t\1/' folded |
		pattern=$1 awk -F'\t' '$1 ~ ENVIRON["pattern"] { sum += $2 } END { printf "%.0f", sum }'
}

# has MIB REGEX [SLACK_MIB]
has() {
	local error=$(($(bytes "$2") - $1 * MiB))

	[ "${error#-}" -gt $((${3-0} * MiB)) ] || return 0
	echo "$2 has $(bytes "$2") bytes, not $1 MiB, in:"
	head -n 20 folded notes | cut -c-300
	return 1
}
