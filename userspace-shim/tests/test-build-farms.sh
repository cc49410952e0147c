#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The manual's recipes for ccache, and for distcc on the loopback interface.
# Needs: ccache distcc perl
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

unset "${!CCACHE_@}" "${!DISTCC_@}"

# distccd gives up root, so all this has to be open to another user.
chmod 755 "$tmp"
mkdir -m 755 "$tmp/bin"
install -m 755 "$O"/{ashlar,libashlar-*.so*} "$tmp/bin"
export PATH=$tmp/bin:$PATH
cd "$tmp" || exit
echo 'int twice(int x) { return 2 * x; }' >twice.c
gcc -O2 -c twice.c -o expected.o || exit

# compilers_on_ashlar STATISTICS_DIRECTORY: only Ashlar's processes write there.
compilers_on_ashlar() {
	ashlar stat --json "$1" | grep -q '/cc1"'
}

with_ccache() {
	export CCACHE_DIR=$tmp/ccache CCACHE_CONFIGPATH=/dev/null

	ASHLAR_STATS=miss ashlar run -- ccache gcc -O2 -c twice.c
	cmp twice.o expected.o
	compilers_on_ashlar miss
	ccache gcc -O2 -c twice.c
	ashlar run -- ccache gcc -O2 -c twice.c
	equal "$(ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit|^cache_miss/ {
		count[$1 ~ /hit/] += $2 } END { print count[0], count[1] }')" '1 2'
}
check "ccache compiles on Ashlar, and shares its cache with builds that do not" with_ccache

with_distcc() {
	local port

	port=$(perl -MIO::Socket::INET -e \
		'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport')
	mkdir -m 1777 server
	mkdir distcc
	mkfifo log
	# The server gets a process group, so that its workers end with it.
	set -m
	TMPDIR=$tmp/server ASHLAR_STATS=$tmp/server ashlar run -- distccd --daemon --no-detach \
		--listen 127.0.0.1 --allow 127.0.0.1 --port "$port" --jobs 1 \
		--log-stderr --log-level info 2>log &
	# shellcheck disable=SC2064 # The number is known now.
	trap "kill -- -$!" EXIT
	set +m
	exec 3<log
	bounded grep -q 'listening on' <&3

	DISTCC_DIR=$tmp/distcc DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 \
		bounded distcc gcc -O2 -c twice.c -o remote.o
	cmp remote.o expected.o
	compilers_on_ashlar server
}
check "a distcc server under ashlar run compiles on Ashlar" with_distcc
