# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# The cases of ported.c, and those of promises.c on both allocators. Needs two nodes.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

run() {
	echo "$2" >"$1"
}

# run_cases MODULE TITLE
run_cases() {
	cases=/sys/module/$1/parameters/run
	names=$(cat "$cases")
	for name in ${names:?}; do
		check "$2: $(echo "$name" | tr _ ' ')" run "$cases" "$name"
	done
}

for module in ashlar ported promises-on-slub promises-on-ashlar; do
	insmod $module.ko || exit
done
run_cases ported '<ashlar/slab.h>'
# The debug kernel has no cgroups.
[ ! -d /sys/fs/cgroup ] || enter_cgroup || exit
run_cases promises_on_slub SLUB
run_cases promises_on_ashlar Ashlar
check "<ashlar/slab.h>: nothing is left" \
	unload_cleanly ported promises-on-slub promises-on-ashlar ashlar
