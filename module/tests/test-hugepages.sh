#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The malloc library on older kernels, with huge pages always, on advice and never.
# KERNELS names others, such as stock-5.10.
# Needs: qemu-system-x86 busybox-static cpio kmod
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

build_alone "$O"/contract/{plain-static,stand-in}
K=1024
# The guests run no module, so none need be built for them.
: >"$tmp/ashlar.ko"

# The control has the kernel kill a process, which it reports.
measure() {
	scripts/vm --kernel "$kernel" --no-load --file "$tmp/ashlar.ko" --one-thread --allow-reports \
		--file module/tests/guest/hugepages.sh --file "$O/contract/plain-static" \
		--file "$O/contract/stand-in" -- 'sh hugepages.sh' >"$tmp/figures"
}

# figures SETTING LABEL NAME...: reads that line's figures into the variables.
figures() {
	grep "^$1 $2 " "$tmp/figures" | tee /dev/stderr >"$tmp/line"
	read -r _ _ "${@:3}" <"$tmp/line"
}

threads_stay_near_glibc() {
	local their_faults their_kib faults kib

	figures "$1" threads their_faults their_kib _ faults kib _
	((faults > 0 && faults <= their_faults * 5 / 4 + 512))
	((kib <= their_kib * 11 / 10 + 8 * K))
}

threads_get_huge_pages() {
	local faults kib huge

	figures "$1" "$2" _ _ _ faults kib huge
	((huge >= kib * 3 / 4 && faults < 1024))
}

arrays_fault_as_on_glibc() {
	local theirs ours

	figures "$1" arrays theirs ours
	((ours > 0 && ours <= theirs + 512))
}

stays_sparse() {
	local theirs ours

	figures "$1" "$2" theirs ours
	((ours > 0 && ours <= theirs * 3 / 2 + 8 * K))
}

# The slack is for the heap's start, and the bound shows that glibc has them.
smaller_huge_pages_apply() {
	local size theirs ours

	for size in $((32 << 20)) $((256 << 10)) 1000; do
		figures smaller $size theirs ours
		((ours > 0 && ours <= theirs + 32 && theirs < 1500))
	done
}

child_fits() {
	local status

	figures "$1" cgroup status
	equal "$status" 0
}

for kernel in ${KERNELS:-stock-6.1 stock-6.12}; do
	check "$kernel: the programs run" measure
	sed 's/^/# /' "$tmp/figures"
	for mode in always madvise never; do
		check "$kernel, $mode: threads stay near glibc" threads_stay_near_glibc $mode
		check "$kernel, $mode: arrays that are filled later fault no more" \
			arrays_fault_as_on_glibc $mode
		check "$kernel, $mode: stacks stay sparse" stays_sparse $mode stacks
		check "$kernel, $mode: tables stay sparse" stays_sparse $mode tables
	done
	for mode in always madvise; do
		check "$kernel, $mode: threads get huge pages" threads_get_huge_pages $mode threads
	done
	check "$kernel: control: they get none if told not to" \
		fails threads_get_huge_pages madvise control
	[ "$kernel" != stock-6.12 ] ||
		check "$kernel: no more faults than glibc with mTHP" smaller_huge_pages_apply
	check "$kernel: a cgroup takes freed memory back for a child" child_fits priced
	check "$kernel: control: the child is killed if the kernel is not told" \
		fails child_fits priced,fake-madvise
done
