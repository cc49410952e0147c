#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# On a kernel with no checker, misuse draws a warning and the object is leaked.
# On the debug kernel, each mistake draws the right checker's report.
# Needs: qemu-system-x86 busybox-static cpio pahole linux-source-6.12 xz-utils
# Needs: bc bison flex libelf-dev
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

use_kernel stock-6.12
survive_misuse

use_kernel debug
run_guest mistakes.sh 'sh mistakes.sh' --memory 256 --cpus 1 --allow-reports \
	--append 'page_owner=on kmemleak=on'
