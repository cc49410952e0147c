#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# fork() against glibc's own locks.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

fork_during_fflush() {
	gcc -fno-builtin -pthread -o "$tmp/streams" \
		userspace-shim/tests/fork/streams.c "$O/libashlar-malloc.a"
	"$tmp/streams"
}

check "fork while a thread allocates inside fflush(NULL)" fork_during_fflush
