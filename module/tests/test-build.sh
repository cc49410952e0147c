#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Each way to build the module, without a warning.
# Needs: sparse clang-19 lld-19 llvm-19 dkms pahole
# Needs: linux-source-6.12 xz-utils bc bison flex libelf-dev
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

stock=$(scripts/kernel stock-6.12) || exit
old_stock=$(scripts/kernel stock-6.1) || exit

# quietly COMMAND...
quietly() {
	"$@" >"$tmp/output" 2>&1 || { cat "$tmp/output" && return 1; }
	fails grep -E '(warning|WARNING|error):' "$tmp/output"
}

copy_sources() {
	mkdir -p "$1"
	cp -r Kbuild module kunit "$1"
	find "$1" -name '*.o' -delete
}

plain_kbuild() {
	copy_sources "$tmp/gcc"
	quietly make -C "$stock" M="$tmp/gcc" W=1 C=1
	grep 'CHECK .*core/heap.c' "$tmp/output"
	test -s "$tmp/gcc/ashlar.ko"
}

with_llvm() {
	quietly make O="$tmp/llvm" KDIR="$stock" LLVM=-19 W=1 module
	readelf -p .comment "$tmp/llvm/ashlar.ko" | grep 'clang version 19'
}

# A release that the host has not got, so that dkms makes no signing key.
with_dkms() {
	local version

	version=$(sed -n 's/^VERSION := //p' Makefile)
	grep -x "PACKAGE_VERSION=$version" module/dkms.conf
	mkdir -p "$tmp/dkms" "$tmp/src/ashlar-$version"
	cp -r Kbuild module module/dkms.conf "$tmp/src/ashlar-$version"
	/usr/sbin/dkms build "ashlar/$version" -k guest --sourcetree "$tmp/src" \
		--dkmstree "$tmp/dkms" --kernelsourcedir "$old_stock"
	test -s "$tmp/dkms/ashlar/$version/guest/$(uname -m)/module/ashlar.ko"
}

check "gcc: plain kbuild is clean under W=1 and sparse" plain_kbuild
check "LLVM=-19 is clean under W=1" with_llvm
check "dkms builds it against 6.1's headers" with_dkms
