#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Debian's 6.12: a workload, file systems, and the guide's steps.
# Needs: qemu-system-x86 busybox-static cpio pahole sparse kmod
# Needs: linux-source-6.12 xz-utils dosfstools util-linux
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

use_kernel stock-6.12
live_on "${two_nodes[@]}"

# As in Documentation/reference/module.rst.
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

# As in scripts/lint, an approval is remembered.
sparse_is_content() {
	local stamp

	stamp=$({ echo "$kdir" && sparse --version &&
		find Kbuild module -name '*.[ch]' -o -name Kbuild | sort | xargs cat; } | sha256sum)
	stamp=${XDG_CACHE_HOME:-$HOME/.cache}/ashlar/sparse-${stamp:0:16}
	[ ! -e "$stamp" ] || return 0
	scripts/kernel-module "$kdir" C=2 2>&1 | tee "$tmp/sparse"
	fails grep -E '(warning|error):' "$tmp/sparse"
	touch "$stamp"
}

exports() {
	local headers

	mapfile -t headers < <(gcc -MM -MG -nostdinc -D__KERNEL__ -Imodule/include \
		module/include/ashlar/ashlar.h | grep -o 'module/[^ ]*')
	sed -nE 's/^[a-z_].*\b(ashlar_\w+\().*/ASHLAR_API \1/p' \
		module/include/ashlar/slab-calls.h >"$tmp/slab.h"
	headers+=("$tmp/slab.h")
	equal "$(awk '{ print $2 }' "$built/Module.symvers" | sort)" \
		"$(cat "${headers[@]}" | tr '\n' ' ' |
			grep -oP '(?<!define )ASHLAR_API [^;(]*\b\K\w+(?=\()' | sort)"
}

# gives_away FLAGS: compiles a file that hands the kernel a block in every way.
gives_away() {
	mkdir -p "$tmp/skb"
	cat >"$tmp/skb/skb.c" <<-EOF
		#include <linux/skbuff.h>
		#define GIVE(name, call) bool name(void *p); bool name(void *p) { return call; }
		GIVE(by_slab_build_skb, slab_build_skb(p))
		GIVE(by_build_skb, build_skb(p, 0))
		GIVE(by___build_skb, __build_skb(p, 0))
		GIVE(by_napi_build_skb, napi_build_skb(p, 0))
		GIVE(by_build_skb_around, build_skb_around(NULL, p, 0))
		GIVE(by_kmem_cache_charge, kmem_cache_charge(p, GFP_KERNEL))
	EOF
	echo "obj-m := skb.o
		ccflags-y += -include $PWD/module/include/ashlar/slab.h $1" | tr -d '\t' >"$tmp/skb/Kbuild"
	make -s -C "$kdir" M="$tmp/skb" skb.o
}

unsafe_code_is_refused() {
	fails gives_away '' 2>"$tmp/message"
	equal "$(grep -c 'error: .*compile the file with -DASHLAR_STAY_ON_SLUB' "$tmp/message")" 6
	gives_away -DASHLAR_STAY_ON_SLUB
}

a_new_call_is_noticed() {
	sed 's/\bkmem_dump_obj\b//; s/\bkmem_buckets_valloc\b//' module/tests/left-on-slub >"$tmp/left"
	fails scripts/kernel-slab-names.py --left "$tmp/left" "$kdir" >"$tmp/names"
	equal "$(cut -d: -f1 "$tmp/names" | xargs)" 'kmem_buckets_valloc kmem_dump_obj'
}

check "a block that the kernel is sure to free fails to build" unsafe_code_is_refused
check "of <linux/slab.h>, just the calls taken off the list are found overlooked" \
	a_new_call_is_noticed
check "the sample builds outside the tree, and shows in debugfs" first_client
check "sparse has no complaint" sparse_is_content
check "the exports are those of the public headers" exports
