# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# Usage: sh filesystems.sh 'TYPE DISK OPTIONS CACHE MODULE...'...
# Unchanged file systems on Ashlar. CACHE is the one that holds their inodes.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

writers='1 2 3'
files=$(seq "${FILES:-40}")
padding=$(seq 300 | tr '\n' ' ')
head -c 300000 /bin/busybox >/tmp/large

write_files() {
	mkdir "/mnt/new$1"
	for file in $files; do
		echo "$1 $file" >"/mnt/new$1/A long name $file"
		echo "$1 $file $padding" >"/mnt/new$1/A long name $file"
		echo "$file" >"/mnt/new$1/doomed$file"
	done
	cp /tmp/large "/mnt/new$1"
	rm "/mnt/new$1"/doomed*
	mv "/mnt/new$1" "/mnt/writer$1"
}

write_concurrently() {
	jobs=
	for writer in $writers; do
		write_files "$writer" &
		jobs="$jobs $!"
	done
	for job in $jobs; do
		echo 3 >/proc/sys/vm/drop_caches
		wait "$job"
	done
}

verify() {
	for writer in $writers; do
		for file in $files; do
			IFS= read -r line <"/mnt/writer$writer/A long name $file"
			[ "$line" = "$writer $file $padding" ]
		done
		cmp /tmp/large "/mnt/writer$writer/large"
		[ ! -e "/mnt/writer$writer/doomed1" ]
	done
}

# live FILE CACHE: the live objects that a file in the format of slabinfo(5) shows.
live() {
	awk -v cache="$2" 'NR == 1 && $0 != "slabinfo - version: 2.1" { exit 1 }
		$1 == cache && NF == 16 && $7 $8 $12 $13 == ":tunables:slabdata" &&
		$2 <= $3 && $4 * $2 <= ($6 + 1) * 4096 * $15 { print $2 }' "$1"
}

exercise() {
	set +x
	type=$1 disk=$2 options=$3 cache=$4 loaded=
	shift 4
	insmod ashlar.ko
	for module; do
		insmod "$module.ko"
		loaded="$module $loaded"
	done
	mount -t "$type" -o "$options" "$disk" /mnt
	write_concurrently
	sync
	echo 3 >/proc/sys/vm/drop_caches
	verify
	set -x
	[ "$(live $figures/proc_slabinfo "$cache")" -gt "${FILES:-40}" ]
	[ "$(live /proc/slabinfo "$cache")" = 0 ]
	umount /mnt
	mount -t "$type" -o "$options" "$disk" /mnt
	(set +x && verify)
	umount /mnt
	# shellcheck disable=SC2086 # One module a word.
	rmmod $loaded
	echo 1 >$figures/trim
	[ "$(figure used)" = 0 ]
	unload_cleanly ashlar
}

mkdir -p /mnt
for filesystem; do
	# shellcheck disable=SC2086 # It is a list.
	check "${filesystem%% *} runs unchanged on Ashlar, and leaves nothing in use" \
		exercise $filesystem
done
