#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Debian's 6.12: a workload, and the guide's steps.
# Needs: qemu-system-x86 busybox-static cpio pahole sparse
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

use_kernel stock-6.12
run_guest citizen.sh --memory 256

# As in Documentation/module.rst.
first_client() {
	export KDIR=$kdir
	make module
	cp -r module/samples/hello "$tmp"
	# Its BTF is made from debugging information.
	KCFLAGS='' make -C "$tmp/hello" ASHLAR="$PWD" SYMVERS="$O/Module.symvers"
	scripts/vm --one-thread --module "$tmp/hello/hello.ko" --param count=5000 -- \
		'cd /sys/kernel/debug/ashlar && cat slabinfo arenas' | tee "$tmp/figures"
	grep -E '^greeting +24 +5000 ' "$tmp/figures"
	grep -E '^greeting-text +[0-9]+ +12[0-9]{4} ' "$tmp/figures"
}

sparse_is_content() {
	scripts/kernel-module "$kdir" C=2 2>&1 | tee "$tmp/sparse"
	fails grep -E '(warning|error):' "$tmp/sparse"
}

exports() {
	local headers

	mapfile -t headers < <(gcc -MM -MG -nostdinc -D__KERNEL__ -Imodule/include \
		module/include/ashlar/ashlar.h | grep -o 'module/[^ ]*')
	equal "$(awk '{ print $2 }' "$built/Module.symvers" | sort)" \
		"$(cat "${headers[@]}" | tr '\n' ' ' |
			grep -oP '(?<!define )ASHLAR_API [^;(]*\b\K\w+(?=\()' | sort)"
}

check "the sample builds outside the tree, and shows in debugfs" first_client
check "sparse has no complaint" sparse_is_content
check "the exports are those of the public headers" exports
