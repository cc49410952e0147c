# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# Each mistake draws one warning, and the allocator goes on.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

# commit MISTAKE SIZE
commit() {
	dmesg -c >/dev/null
	echo "$2" >/sys/module/misuse/parameters/size
	echo "$1" >/sys/module/misuse/parameters/make
	dmesg >/tmp/log
}

# warned MESSAGE MISTAKE SIZE...
warned() {
	message=$1 mistake=$2
	shift 2
	for size; do
		commit "$mistake" "$size"
		[ "$(grep -cE '(BUG|WARNING):' /tmp/log)" = 1 ]
		grep "ashlar: $message" /tmp/log
	done
}

# The kernel's own warning comes only once.
strays() {
	commit freed_by_the_kernel 16
	grep 'WARNING: .* free_large_kmalloc' /tmp/log
	commit freed_by_the_kernel 100000
}

busy_cache() {
	commit busy_cache 64
	grep 'ashlar: cannot destroy busy, which has 1 live' /tmp/log
}

refused_once() {
	commit zone_flag 64
	grep 'ashlar: refusing .*GFP_DMA32' /tmp/log
	commit zone_flag 64
	[ ! -s /tmp/log ]
}

uncharged() {
	commit accounted 64
	[ ! -s /tmp/log ]
	enter_cgroup
	commit accounted 64
	grep 'ashlar: __GFP_ACCOUNT charges no cgroup' /tmp/log
}

unload() {
	rmmod misuse ashlar
	dmesg | grep 'ashlar: size-16: 257 still in use'
}

unknown='double free, or pointer that was never allocated'

dmesg -n 1
insmod ashlar.ko && insmod misuse.ko || exit

check "double free" warned 'double free at' double_free 64 4096
check "double free of a large or vmalloc block" warned "$unknown" double_free 100000 5000001
check "misaligned pointer" warned 'misaligned pointer' misaligned 64 100000
check "misaligned pointer to a vmalloc block" warned "$unknown" misaligned 5000001
check "wrong cache" warned 'object freed to the wrong cache' wrong_cache 64
check "link overwritten" \
	warned 'free-list link overwritten after free' link_overwritten 200
check "double free in one bulk call" warned 'double free at' double_free_in_bulk 64
check "a block of SLUB's" warned "$unknown" block_of_slub 64 4096 100000 5000001
check "somebody else's page" warned "$unknown" page_with_private 64
check "a small number" warned "$unknown" small_number 16
check "an error pointer" warned "$unknown" error_pointer 12
check "the kernel's kfree() warns, and frees nothing" strays
# Later kernels' kfree() leaves a page alone that is not its own.
case $(uname -r) in
6.1.* | 6.12.*)
	check "a block that both free" warned 'the kernel has freed a block' freed_by_both 70000
	;;
esac
check "build_skb() refuses a block" warned "the kernel needs a block of SLUB" given_to_the_network 2048
check "wrong kmem_cache" warned 'object freed to the wrong cache' wrong_kmem_cache 64
check "destroying a kmem_cache with live objects" \
	warned 'destroying busy, which has 1 live' busy_kmem_cache 64
check "destroying a cache with live objects" busy_cache
check "a flag that is not served is named once" refused_once
check "a request that escapes its cgroup is named" uncharged
check "the module still unloads, and names what the kernel's kfree() got" unload
