#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The user-space library against glibc, under each setting of transparent huge
# pages. Prints lines of: the setting, a label, glibc's figures, and Ashlar's.
set -e

# Emulated time says nothing of what a huge page costs, so its price is made up.
export STAND_IN=priced

# both LABEL ARGUMENT...
both() {
	label=$1
	shift
	echo "$mode $label $(./plain-static "$@") $(./stand-in "$@")"
}

for mode in always madvise never; do
	echo $mode >/sys/kernel/mm/transparent_hugepage/enabled
	both threads growth-figures 8 24
	both arrays faults-to-fill-later $((8 << 20)) 16 1
	both stacks sparse-stacks $((256 << 10))
	both tables sparse-tables $((3 << 20))
done
mode=madvise
echo $mode >/sys/kernel/mm/transparent_hugepage/enabled
ASHLAR_HUGEPAGES=never both control growth-figures 8 24

# Smaller huge pages came with Linux 6.8.
smaller=/sys/kernel/mm/transparent_hugepage/hugepages-64kB/enabled
if [ -e $smaller ]; then
	echo always >$smaller
	mode=smaller
	both $((32 << 20)) faults-to-fill $((32 << 20)) 32
	both $((256 << 10)) faults-to-fill $((256 << 10)) 8
	both 1000 faults-to-fill 1000 8
fi

# Prints the status of a program that frees 48 MiB and has a child take as much.
mount -t cgroup2 none /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/small
echo 80M >/sys/fs/cgroup/small/memory.max
for traits in priced priced,fake-madvise; do
	status=0
	# shellcheck disable=SC2016 # The inner shell expands it.
	STAND_IN=$traits sh -c 'echo $$ >/sys/fs/cgroup/small/cgroup.procs &&
		exec ./stand-in freed-memory-serves-a-child 48' 2>/dev/null || status=$?
	echo "$traits cgroup $status"
done
