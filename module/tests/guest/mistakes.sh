# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# Each mistake draws exactly one report, and the right one.
# Needs page_owner=on and kmemleak=on.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

mistakes=/sys/module/mistakes/parameters
leaks=/sys/kernel/debug/kmemleak
faults=/sys/kernel/debug/fail_page_alloc

# commit MISTAKE SIZE
commit() {
	dmesg -c >/dev/null
	echo "$2" >$mistakes/size
	echo "$1" >$mistakes/make
	dmesg >/tmp/log
}

# reported PATTERN MISTAKE SIZE...
reported() {
	pattern=$1 mistake=$2
	shift 2
	for size; do
		commit "$mistake" "$size"
		[ "$(grep -cE '(BUG|WARNING):' /tmp/log)" = 1 ]
		grep "$pattern" /tmp/log
	done
}

unreported() {
	for size; do
		commit none "$size"
		[ ! -s /tmp/log ]
	done
}

# What the page allocator itself has on record: pages that were asked for by
# Ashlar, or from an address where a module once was. Those of SLUB, the stack
# depot and page tables are the kernel's to keep, and so are not counted.
pages_of_modules() {
	awk '
		/slab|stack_depot|pte_alloc|p[mu]d_alloc|kasan_pop/ && !/\[/ { other = 1 }
		/\[ashlar\]|^ *0xffffffff/ { ours = 1 }
		/^nr_base_pages/ { if (ours && !other) pages += $2; ours = other = 0 }
		END { print pages + 0 }
	' /sys/kernel/debug/page_owner_stacks/show_stacks
}

no_leak() {
	insmod workload.ko
	advance thread_steps 200
	rmmod workload mistakes
	[ "$(pages_of_modules)" -gt 0 ]
	rmmod ashlar
	[ "$(pages_of_modules)" = 0 ]
}

leak() {
	insmod ashlar.ko
	insmod mistakes.ko
	commit leak 64
	rmmod mistakes ashlar
	dmesg | tee /tmp/log
	grep 'ashlar: leaky: 3 still in use' /tmp/log
	grep 'ashlar: size-[0-9]*: [1-9] still in use' /tmp/log
	grep 'ashlar: large: [1-9] still in use' /tmp/log
	grep 'ashlar: arena lost: still in use' /tmp/log
	# The megabyte, two slabs and the arena's chunk are still allocated.
	[ "$(pages_of_modules)" -ge 259 ]
	insmod ashlar.ko
	rmmod ashlar
}

injected() {
	echo 0 >$figures/fail/verbose
	echo 100 >$figures/fail/probability
	for size in 64 100000; do
		echo 3 >$figures/fail/times
		commit count_failures $size
		grep 'failures: 3, and 0 with' /tmp/log
	done
}

slept() {
	commit sleep_under_a_lock 64
	grep 'BUG: sleeping function called from invalid context' /tmp/log
}

# kmemleak reports what is five seconds old, and the same in two scans.
lost() {
	commit lose_blocks 0
	echo scan >$leaks
	sleep 5
	echo scan >$leaks
	cat $leaks >/tmp/leaks
	commit find_blocks 0
	grep '^unreferenced' /tmp/leaks
	grep '(size 1024)' /tmp/leaks
	grep '(size 102400)' /tmp/leaks
	grep 'lose_blocks' /tmp/leaks
	fails grep '(size 2048)' /tmp/leaks
}

beyond='KASAN: [a-z-]*out-of-bounds in touch_byte'
freed='KASAN: [a-z-]*use-after-free in touch_byte'

# The reports are read from the log; the console is slow.
dmesg -n 1
insmod ashlar.ko && insmod mistakes.ko || exit

check "kmemleak finds lost blocks, and no others" lost
# It slows everything.
echo off >$leaks

check "correct use draws no report" unreported 1 64 100000 5000001
check "overflow by one byte" reported "$beyond" overflow 13 64 131072 5000001
check "overflow of a block that shrank" reported "$beyond" shrunk_overflow 61
check "use after free" reported "$freed" use_after_free 64 100000
check "overflow of a cache's object" reported "$beyond" cache_overflow 48
check "use of a cache's object after free" reported "$freed" cache_use_after_free 48
check "overflow in an arena" reported "$beyond" arena_overflow 13 64
check "use after rewind" reported "$freed" use_after_rewind 64
check "use after reset" reported "$freed" use_after_reset 64
check "double free" reported 'ashlar: double free' double_free 64 100000 1000000
check "free of a static variable" reported 'never allocated' free_of_a_static 1
check "GFP_KERNEL under a spinlock" slept
check "allocations fail on request, but for __GFP_NOFAIL" injected
check "the page allocator confirms that unloading returns every page" no_leak
check "unloading names live objects by cache, and leaves them be" leak

# As the manual's example does, leave this on: the guest must still end well.
echo -1 >$faults/times
echo 50 >$faults/probability
