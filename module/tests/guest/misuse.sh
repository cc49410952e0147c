# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# Each mistake draws one warning, and the allocator goes on.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

# warned MESSAGE MISTAKE SIZE...
warned() {
	message=$1 mistake=$2
	shift 2
	for size; do
		dmesg -c >/dev/null
		echo "$size" >/sys/module/misuse/parameters/size
		echo "$mistake" >/sys/module/misuse/parameters/make
		dmesg >/tmp/log
		[ "$(grep -cE '(BUG|WARNING):' /tmp/log)" = 1 ]
		grep "ashlar: $message at " /tmp/log
	done
}

unknown='double free, or pointer that was never allocated'

dmesg -n 1
insmod ashlar.ko && insmod misuse.ko || exit

check "double free" warned 'double free' double_free 64 4096
check "double free of a large or huge block" warned "$unknown" double_free 100000 5000001
check "misaligned pointer" warned 'misaligned pointer' misaligned 64 100000
check "misaligned pointer to a huge block" warned "$unknown" misaligned 5000001
check "wrong cache" warned 'object freed to the wrong cache' wrong_cache 64
check "link overwritten" \
	warned 'free-list link overwritten after free' link_overwritten 200
check "the module still unloads" rmmod misuse ashlar
