#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# On a kernel with no checker, misuse draws a warning and the object is leaked.
# Needs: qemu-system-x86 busybox-static cpio pahole
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

use_kernel stock-6.12
run_guest misuse.sh --memory 256 --cpus 1 --allow-reports
