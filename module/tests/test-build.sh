#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The other ways to build the module.
# Needs: clang-19 lld-19 llvm-19 dkms pahole
# Needs: linux-source-6.12 xz-utils bc bison flex libelf-dev
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

stock=$(scripts/kernel stock-6.1) || exit

# Debian's headers insist on gcc. These have no Module.symvers.
with_llvm() {
	kdir=$(scripts/kernel-debug --llvm-headers)
	KBUILD_MODPOST_WARN=1 make O="$O/llvm-module" KDIR="$kdir" LLVM=-19 W=1e module
	grep -m 1 ':= clang-19 ' "$O"/llvm-module/kbuild/*/module/core/.heap.o.cmd
}

# A release that the host has not got, so that dkms makes no signing key.
with_dkms() {
	local version

	version=$(sed -n 's/^VERSION := //p' Makefile)
	grep -x "PACKAGE_VERSION=$version" module/dkms.conf
	mkdir -p "$tmp/dkms" "$tmp/src/ashlar-$version"
	cp -r Kbuild module module/dkms.conf "$tmp/src/ashlar-$version"
	/usr/sbin/dkms build "ashlar/$version" -k guest --sourcetree "$tmp/src" \
		--dkmstree "$tmp/dkms" --kernelsourcedir "$stock"
	test -s "$tmp/dkms/ashlar/$version/guest/$(uname -m)/module/ashlar.ko"
}

check "LLVM=-19 is clean under W=1" with_llvm
check "dkms, and so plain kbuild, builds it against 6.1's headers" with_dkms
