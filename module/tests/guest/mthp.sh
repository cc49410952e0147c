#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The user-space library, where smaller huge pages are on. Prints pairs of counts
# of page faults: glibc's, then Ashlar's.
set -e

cd /sys/kernel/mm/transparent_hugepage
echo madvise >enabled
echo always >hugepages-64kB/enabled
cd - >/dev/null
for blocks in "$((64 << 20)) 64" "1000 8" "$((256 << 10)) 8"; do
	# shellcheck disable=SC2086 # A size and a total.
	echo "$(./plain-static faults-to-fill $blocks) $(./static faults-to-fill $blocks)"
done
