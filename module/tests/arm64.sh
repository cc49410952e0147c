#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# For "make check-arm64": Debian's 6.12 on arm64, whose devices need not snoop.
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

scripts/need dosfstools util-linux python3 || exit
use_kernel stock-arm64
check "its <linux/slab.h> has no call that is overlooked" scripts/kernel-slab-names.py "$kdir"
live_on "${two_nodes[@]}"

# With no bounce buffer, SLUB rounds every size up to whole lines instead.
run_guest "a guest with no bounce buffer" 'sh ported.sh' --memory 256 "${two_nodes[@]}" \
	--append swiotlb=noforce
