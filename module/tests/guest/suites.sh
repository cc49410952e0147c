# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# Usage: [parameters=WORDS] sh suites.sh MODULE.ko...
# Loading a module runs its suites. Prints "== MODULE.SUITE" and the KTAP of each.
set -e

# The fault suite fails allocations on purpose.
echo 0 >/sys/kernel/debug/ashlar/fail/verbose

for file; do
	module=$(basename "$file" .ko)
	insmod "$file" "${parameters-}"
	for suite in /sys/kernel/debug/kunit/*; do
		[ -d "$suite" ] || continue
		echo "== $module.${suite##*/}"
		cat "$suite/results"
	done
	rmmod "$module"
done

rmmod ashlar
! dmesg | grep '^ashlar: .*in use' >&2
