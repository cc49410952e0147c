# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash disable=SC2034
# What the tests of vendoring share. They work in $tmp, from a release's tarball.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

tests=$top/userspace-shim/tests
version=$(make -s version)
release="$tmp/a release"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
unset CC CFLAGS CXXFLAGS CPPFLAGS LDFLAGS

mkdir "$release"
tar -xf "$(make -s O="$tmp/dist" dist)" -C "$release" --strip-components=1 || exit
cd "$tmp" || exit

# Prints the URL of a repository with the release's sources, and no amalgamation.
repository() {
	git -C "$release" init -q -b main
	git -C "$release" add -- . ':!amalgamation'
	git -C "$release" -c user.name=test -c user.email=test@invalid commit -qm test
	echo "file://${release// /%20}"
}

# has_malloc ashlar|libc PROGRAM: both by running it and by reading it.
has_malloc() {
	local status=0

	equal "$(ASHLAR_LIMIT=16M "$2" 2>&1 | tail -n 1)" "$1"
	"$O/ashlar" check "$2" || status=$?
	equal $status "$([ "$1" = ashlar ] && echo 0 || echo 1)"
}

# contract_with COMPILER ARGUMENT...: links the malloc contract as ./contract.
contract_with() {
	local build=$O

	[ "$1" != musl-gcc ] || build=$O/variants/musl
	"$@" "$build/contract/cases.o" -pthread -o contract
	./contract all-from-ashlar
}

# keeps_contract GROUP...
keeps_contract() {
	local group name

	for group; do
		for name in $(./contract --list "$group"); do
			echo "$name"
			silently ./contract "$name"
		done
	done
	[ -n "$name" ]
	CONTRACT_EARLY=1 ./contract before-main
}
