#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The other ways to build the module, and Debian's 6.1 with what dkms has built.
# Needs: clang-19 lld-19 llvm-19 dkms pahole qemu-system-x86 busybox-static cpio
# Needs: linux-source-6.12 xz-utils bc bison flex libelf-dev
# Needs: linux-source-6.1 kmod dosfstools util-linux
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

# Debian's headers insist on gcc. These have no Module.symvers.
with_llvm() {
	kdir=$(scripts/kernel-debug --llvm-headers)
	KBUILD_MODPOST_WARN=1 make O="$O/llvm-module" KDIR="$kdir" LLVM=-19 W=1e module
	grep -m 1 ':= clang-19 ' "$O"/llvm-module/kbuild/*/module/core/cpu/.heap.o.cmd
}

version=$(make -s version)
trees=$O/dkms

# dkms_build RELEASE KDIR: for a release that the host has not got, so that dkms
# makes no signing key.
dkms_build() {
	/usr/sbin/dkms build "ashlar/$version" -k "$1" --sourcetree "$trees/src" \
		--dkmstree "$trees/state" --kernelsourcedir "$2"
}

with_dkms() {
	local source=$trees/src/ashlar-$version products client
	local clients=(workload ballast ported promises-on-slub promises-on-ashlar)

	grep -x "PACKAGE_VERSION=$version" module/dkms.conf
	rm -rf "$trees"
	mkdir -p "$trees/state" "$source" "$built/module/tests"
	cp -r Kbuild module module/dkms.conf "$source"
	# dkms keeps only the modules that it is told of.
	cat >>"$source/dkms.conf" <<-EOF
		for name in ${clients[*]}; do
			BUILT_MODULE_LOCATION[\${#BUILT_MODULE_NAME[@]}]=module/tests
			BUILT_MODULE_NAME+=(\$name)
			DEST_MODULE_LOCATION+=(/updates)
		done
	EOF
	ASHLAR_TESTS=m dkms_build guest "$kdir" ||
		{ cat "$trees/state/ashlar/$version/build/make.log" && false; }
	products=$trees/state/ashlar/$version/guest/$(uname -m)/module
	cp -p "$products"/{ashlar.ko,Module.symvers} "$built"
	for client in "${clients[@]}"; do
		cp "$products/$client.ko" "$built/module/tests"
	done
}

skips_real_time() {
	mkdir -p "$tmp/rt/include"
	printf 'CONFIG_%s=y\n' 64BIT PREEMPT_RT >"$tmp/rt/.config"
	fails dkms_build guest-rt "$tmp/rt" >"$tmp/message" 2>&1
	grep BUILD_EXCLUSIVE "$tmp/message"
}

check "LLVM=-19 is clean under W=1" with_llvm

choose_kernel stock-6.1
built=$trees/built
check "dkms, and so plain kbuild, builds it for 6.1 and keeps Module.symvers" with_dkms
check "dkms skips a PREEMPT_RT kernel" skips_real_time
check "6.1's <linux/slab.h> has no call that is overlooked" scripts/kernel-slab-names.py "$kdir"
live_on "${two_nodes[@]}" --append 'init_on_alloc=0 init_on_free=1'
