# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# Load, work, unload, with everything that a kernel does to a module meanwhile.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

limit=/sys/module/ashlar/parameters/limit
tracing=/sys/kernel/tracing
faults=/sys/kernel/debug/fail_page_alloc

every_context() {
	advance thread_steps 500
	advance softirq_steps 100
	advance hardirq_steps 100
}

visible() {
	cat $figures/slabinfo $figures/arenas | tee /tmp/figures
	grep -E '^workload +[0-9]+ +[1-9]' /tmp/figures
	grep -E '^size-[0-9]+ +[0-9]+ +[1-9]' /tmp/figures
	[ "$(grep -c '^workload-thread ' /tmp/figures)" = 3 ]
	[ "$(figure used)" -gt 0 ]
}

hotplug() {
	for _ in 1 2; do
		echo 0 >/sys/devices/system/cpu/cpu1/online
		[ "$(cat /sys/devices/system/cpu/online)" = 0 ]
		echo 1 >$figures/trim
		advance thread_steps 50
		echo 1 >/sys/devices/system/cpu/cpu1/online
		advance thread_steps 50
	done
}

traced() {
	for _ in $(seq 20); do
		echo 1 >$tracing/events/ashlar/enable
		echo 1 >$figures/trim
		advance thread_steps 100
		echo 0 >$tracing/events/ashlar/enable
		grep -o 'ashlar_[a-z_]*: [a-z]*=' $tracing/trace | sort -u | tee /tmp/events
		[ "$(wc -l </tmp/events)" != 5 ] || return 0
	done
	return 1
}

# Only the workload's threads are refused pages: the shell must live.
faulty() {
	threads=$(pidof workload)
	for thread in $threads; do
		echo 1 >"/proc/$thread/make-it-fail"
	done
	echo Y >$faults/task-filter
	echo 100000 >$faults/times
	echo 50 >$faults/probability
	until [ "$(cat $faults/times)" -lt 99950 ]; do
		echo 1 >$figures/trim
		advance thread_steps 100
	done
	echo 0 >$faults/probability
}

all_free() {
	rmmod workload
	[ "$(figure used)" = 0 ]
	fails grep workload $figures/slabinfo $figures/arenas
}

# Leaves Ashlar with spare memory, and says how much it holds.
work_briefly() {
	insmod workload.ko
	advance thread_steps 200
	rmmod workload
	figure held
}

trim() {
	before=$(work_briefly)
	echo 1 >$figures/trim
	[ "$(figure held)" -lt $((before / 4)) ]
	fails sh -c "echo maybe >$figures/trim"
}

shrinker() {
	before=$(work_briefly)
	insmod ballast.ko
	rmmod ballast
	[ "$(figure held)" -lt $((before / 4)) ]
}

limited() {
	rmmod ashlar
	fails insmod ashlar.ko limit=lots
	insmod ashlar.ko limit=1M
	[ "$(cat $limit)" = 1048576 ]
	insmod workload.ko
	advance refusals 100
	[ "$(figure peak)" -le 1048576 ]
	[ "$(figure peak)" -gt 786432 ]
	echo 64M >$limit
	until [ "$(figure peak)" -gt 1048576 ]; do
		advance thread_steps 50
	done
	rmmod workload
}

unload() {
	rmmod ashlar
	[ ! -e $figures ]
	dmesg >/tmp/log
	fails grep 'ashlar: .*in use' /tmp/log
}

# stack_of FUNCTION: the first stack that goes through it, on one line.
stack_of() {
	tr '\n' ' ' <$figures/stacks | sed 's/live /\n&/g' | grep -m 1 "[[:space:]]$1+0x"
}

sampled() {
	fails insmod ashlar.ko stacks=1
	dmesg | grep "stacks: '1' is not a size from 4K"
	insmod ashlar.ko stacks=4K
	insmod workload.ko
	advance thread_steps 50
	advance hardirq_steps 50
	rmmod workload
	grep '^# interval 4096 samples [1-9]' $figures/stacks
	stack_of run_thread | grep '^live 0 peak [0-9]* allocated [1-9].*\[workload\]'
	stack_of run_timer
	fails grep '^live [1-9]' $figures/stacks
}

# The leak is made by __init code, which is gone by the time that it is read.
leak_is_traced() {
	insmod ballast.ko leak=1000000
	stack_of ballast_init | grep '^live 100[0-9]\{4\} '
	rmmod ballast ashlar
	dmesg | grep -A 8 'ashlar: about 100[0-9]\{4\} bytes leaked by' |
		grep 'ballast_init+0x.*\[ballast\]'
}

insmod ashlar.ko && insmod workload.ko || exit
check "threads, a softirq and a hardirq share blocks" every_context
check "debugfs shows classes, caches and arenas" visible
check "a CPU leaves and returns under load" hotplug
check "every tracepoint fires" traced
[ ! -e $faults ] || check "the work goes on while half of all pages fail" faulty
check "a client keeps ashlar.ko loaded" fails rmmod ashlar
check "nothing is in use once the client has gone" all_free
check "trim gives memory back" trim
check "the shrinker gives memory back under pressure" shrinker
check "the limit holds, and can be raised" limited
check "unloading returns every page" unload
check "stacks are sampled in every context, and their frees are counted" sampled
check "unloading names the stack of a leak" leak_is_traced
