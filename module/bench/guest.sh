# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# Usage: sh guest.sh WORKLOAD...
# Runs in the guest of scripts/kernel-bench. A line has the workload, the
# allocator, nanoseconds, objects, bytes held and bytes asked for.
set -e

debug=/sys/kernel/debug
directories=$(seq 50)
files=$(seq 100)

now() {
	sed -n 's/^now at \([0-9]*\) nsecs/\1/p' /proc/timer_list
}

# Both sides start each run without spare slabs.
trim() {
	for cache in /sys/kernel/slab/kmalloc-*; do
		echo 1 >"$cache/shrink"
	done
	echo 1 >$debug/ashlar/trim
}

each_file() {
	for directory in $directories; do
		for file in $files; do
			"$1" "/mnt/$directory/$file"
		done
	done
}

create() {
	echo text >"$1"
}

look_at() {
	read -r _ <"$1"
}

# On a disk in memory, since the clock would run on while the CPU waited.
minix() {
	insmod "minix-$1.ko"
	cp minix.img /dev/ram0
	mkdir -p /mnt
	mount -t minix /dev/ram0 /mnt
	start=$(now)
	# shellcheck disable=SC2086 # One directory a word.
	(cd /mnt && mkdir $directories)
	each_file create
	sync
	echo 2 >/proc/sys/vm/drop_caches
	each_file look_at
	# shellcheck disable=SC2086
	(cd /mnt && rm -r $directories)
	echo $(($(now) - start)) 5000 0 0
	umount /mnt
	rmmod minix
}

sleep 10 # The work left over from booting would count too.
for workload; do
	for allocator in slub ashlar; do
		trim
		if [ "$workload" = minix ]; then
			# The first run also fills the rest of the kernel's caches.
			minix $allocator >/dev/null
			figures=$(minix $allocator)
		else
			figures=$(cat "$debug/ashlar-bench/$workload/$allocator")
		fi
		echo "$workload $allocator $figures"
	done
done
