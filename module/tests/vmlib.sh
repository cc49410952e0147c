# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# Sourced by the tests that boot a kernel.
# shellcheck source=scripts/testlib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/testlib.sh"
export O

# Debugging information would only slow the builds.
export KCFLAGS=-g0

# choose_kernel KERNEL: sets $kdir, and the flags of later builds.
choose_kernel() {
	kernel=$1
	kdir=$(scripts/kernel "$kernel") || exit
	# As W=1, with warnings as errors. KASAN's large frames would be some.
	export KBUILD_EXTRA_WARN=1e
	[ "$kernel" != debug ] || unset KBUILD_EXTRA_WARN
}

# use_kernel KERNEL: also builds every module for it, into $built.
use_kernel() {
	choose_kernel "$1"
	built=$(scripts/kernel-module "$kdir" ASHLAR_TESTS=m ASHLAR_BENCH=m) || exit
}

# A guest that QEMU itself crashed is booted once more, in a way that has no race.
vm() {
	local status retry=()

	for _ in first second; do
		status=0
		[ ! -d "$tmp/disks" ] || cp "$tmp"/disks/* "$tmp"
		scripts/vm --kernel "$kdir" --file "$built/ashlar.ko" \
			--timeout "${VM_TIMEOUT:-600}" "${retry[@]}" "$@" \
			>"$tmp/vm.out" 2>"$tmp/vm.err" || status=$?
		cat "$tmp/vm.err" >&2
		grep -q '^vm: QEMU ran stale code' "$tmp/vm.err" || break
		retry=(--one-thread)
	done
	cat "$tmp/vm.out"
	return $status
}

# run_guest NAME COMMAND VM_OPTION...: the guest's "ok" lines become this script's.
run_guest() {
	local name=$1 command=$2 file files=()

	shift 2
	for file in "$built"/module/tests/*.ko module/tests/guest/*; do
		files+=(--file "$file")
	done
	check "$kernel: $name ends without a complaint from the kernel" \
		guest_to "$tmp/guest.out" --no-load "${files[@]}" "$@" -- "$command"
	sed "s/^\(not \)\?ok - /&$kernel: /" "$tmp/guest.out"
}

# live_on VM_OPTION...: all that is asked of every kernel, in one boot of two nodes.
live_on() {
	local fs

	fs=$(scripts/kernel-fs "$kdir" "$built/Module.symvers" fat minix \
		CONFIG_{FAT,VFAT,MINIX}_FS=m) || exit
	mkdir "$tmp/disks"
	truncate -s 8M "$tmp"/disks/{vfat,minix}.img
	/sbin/mkfs.vfat "$tmp/disks/vfat.img" >/dev/null || exit
	/sbin/mkfs.minix -3 "$tmp/disks/minix.img" >/dev/null || exit
	# The character set's name comes from SLUB, and fat frees it.
	run_guest "the life of a module" "sh ported.sh && sh filesystems.sh \
		'vfat /dev/vda iocharset=iso8859-1 fat_inode_cache fat vfat' \
		'minix /dev/vdb rw minix_inode_cache minix' && sh citizen.sh" \
		--memory 256 --disk "$tmp/vfat.img" --disk "$tmp/minix.img" \
		--modprobe nls_cp437 --modprobe nls_iso8859-1 --file "$fs/fat/fat.ko" \
		--file "$fs/fat/vfat.ko" --file "$fs/minix/minix.ko" "$@"
	rm -r "$tmp/disks"
	check "$kernel: fsck finds both disks written and sound" disks_are_sound
}

# For a kernel with no checker.
survive_misuse() {
	run_guest misuse.sh 'sh bench.sh && sh misuse.sh' --memory 256 --cpus 1 --allow-reports \
		--file "$built/module/bench/ashlar-bench.ko"
}

disks_are_sound() {
	/sbin/fsck.vfat -nl "$tmp/vfat.img" >"$tmp/fsck"
	grep 'writer3/A long name 1\b' "$tmp/fsck"
	/sbin/fsck.minix -fl "$tmp/minix.img" >"$tmp/fsck"
	grep 'writer3/A long name 1\b' "$tmp/fsck"
}

# Options for a kernel that has ACPI.
two_nodes=()
for node in 0 1; do
	two_nodes+=(--qemu -object --qemu "memory-backend-ram,id=node$node,size=128M"
		--qemu -numa --qemu "node,memdev=node$node,cpus=$node")
done

guest_to() {
	vm "${@:2}" >"$1"
}

# run_suites VM_OPTION...: the results of each suite go to a file of their own,
# because kunit.py reads only the first KTAP document that it sees.
run_suites() {
	rm -rf "$tmp/results"
	mkdir "$tmp/results"
	vm --file module/tests/guest/suites.sh "$@" |
		awk -v to="$tmp/results/" '/^== / { file = to $2; next } { print >file }'
}

# suite_passed MODULE.SUITE: kunit.py is content with a suite that skipped everything.
suite_passed() {
	local tool

	if [ ! -s "$tmp/results/$1" ]; then
		echo "suite $1 never ran"
		return 1
	fi
	tool=$(scripts/kernel-source)/tools/testing/kunit/kunit.py
	python3 -B "$tool" parse <"$tmp/results/$1" | tee "$tmp/parsed" &&
		grep -q 'Ran [0-9]* tests: passed: [1-9]' "$tmp/parsed"
}
