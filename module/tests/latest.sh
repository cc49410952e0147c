#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# For "make check-latest": the kernel of Debian's unstable. It changes from week to
# week, so "make check" leaves it out.
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

scripts/need dosfstools util-linux python3 || exit
use_kernel stock-latest
check "its <linux/slab.h> has no call that is overlooked" scripts/kernel-slab-names.py "$kdir"
live_on "${two_nodes[@]}"
survive_misuse
