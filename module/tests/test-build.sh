#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The other ways to build the module, and Debian's 6.1 with what dkms has built.
# Needs: clang-19 lld-19 llvm-19 dkms pahole qemu-system-x86 busybox-static cpio
# Needs: linux-source-6.12 xz-utils bc bison flex libelf-dev
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

# Debian's headers insist on gcc. These have no Module.symvers.
with_llvm() {
	kdir=$(scripts/kernel-debug --llvm-headers)
	KBUILD_MODPOST_WARN=1 make O="$O/llvm-module" KDIR="$kdir" LLVM=-19 W=1e module
	grep -m 1 ':= clang-19 ' "$O"/llvm-module/kbuild/*/module/core/cpu/.heap.o.cmd
}

# A release that the host has not got, so that dkms makes no signing key.
with_dkms() {
	local version source products

	version=$(sed -n 's/^VERSION := //p' Makefile)
	source=$tmp/src/ashlar-$version
	grep -x "PACKAGE_VERSION=$version" module/dkms.conf
	mkdir -p "$tmp/dkms" "$source" "$built/module/tests"
	cp -r Kbuild module module/dkms.conf "$source"
	# dkms keeps only the modules that it is told of.
	cat >>"$source/dkms.conf" <<-EOF
		BUILT_MODULE_NAME+=(workload ballast)
		BUILT_MODULE_LOCATION+=([1]=module/tests module/tests)
		DEST_MODULE_LOCATION+=(/updates /updates)
	EOF
	ASHLAR_TESTS=m KCFLAGS=-g0 /usr/sbin/dkms build "ashlar/$version" -k guest \
		--sourcetree "$tmp/src" --dkmstree "$tmp/dkms" --kernelsourcedir "$kdir" ||
		{ cat "$tmp/dkms/ashlar/$version/build/make.log" && false; }
	products=$tmp/dkms/ashlar/$version/guest/$(uname -m)/module
	cp "$products/ashlar.ko" "$built"
	cp "$products"/{workload,ballast}.ko "$built/module/tests"
}

check "LLVM=-19 is clean under W=1" with_llvm

choose_kernel stock-6.1
built=$tmp/built
check "dkms, and so plain kbuild, builds it against 6.1's headers" with_dkms
run_guest citizen.sh --memory 256
