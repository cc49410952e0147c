#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The debug kernel: every KUnit suite, and a workload and file systems under KASAN
# and lockdep.
# Needs: qemu-system-x86 busybox-static cpio python3 linux-source-6.12 xz-utils
# Needs: bc bison flex libelf-dev dosfstools util-linux
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

use_kernel debug

files=()
for source in kunit/*-test.c kunit/kernel/*-test.c; do
	files+=(--file "$built/${source%.c}.ko")
done
check "the suites leak nothing, and the kernel does not complain" \
	run_suites --memory 256 "${files[@]}" -- 'sh suites.sh ./*-test.ko'

# A source that left no result is judged under the pattern's own name.
for source in kunit/*-test.c kunit/kernel/*-test.c; do
	for result in "$tmp/results/$(basename "$source" .c)".*; do
		check "KUnit: ${result##*/}" suite_passed "${result##*/}"
	done
done

live_on --append 'numa=fake=2 FILES=12'
