# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# The cases of ported.c. Needs two nodes.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

cases=/sys/module/ported/parameters/run

run() {
	echo "$1" >$cases
}

insmod ashlar.ko && insmod ported.ko || exit
names=$(cat $cases)
for name in ${names:?}; do
	check "<ashlar/slab.h>: $(echo "$name" | tr _ ' ')" run "$name"
done
check "<ashlar/slab.h>: nothing is left" unload_cleanly ported ashlar
