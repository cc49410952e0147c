# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# The benchmark module, when memory runs out.
# shellcheck source=module/tests/guest/lib.sh
. ./lib.sh

runs_out() {
	insmod ashlar.ko limit=600K
	insmod ashlar-bench.ko
	for name in batches cache cache.bulk arena large-mixed; do
		cat "$figures-bench/$name/ashlar" 2>&1 | grep 'Cannot allocate memory'
	done
	[ "$(figure used)" = 0 ]
	unload_cleanly ashlar-bench ashlar
}

check "a benchmark that runs out of memory fails, and leaks nothing" runs_out
