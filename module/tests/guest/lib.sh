# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# For the tests that run inside the guest, in BusyBox's shell.

figures=/sys/kernel/debug/ashlar

# check DESCRIPTION COMMAND...: as in scripts/testlib.sh, but with a trace.
check() {
	description=$1
	shift
	(
		set -ex
		"$@"
	) >/tmp/check.log 2>&1
	status=$?
	if [ $status = 0 ]; then
		echo "ok - $description"
	else
		echo "not ok - $description"
		tail -n 30 /tmp/check.log | sed 's/^/# /'
	fi
}

fails() {
	if "$@"; then
		return 1
	fi
}

# figure NAME: a line of the "stats" file.
figure() {
	sed -n "s/^$1 //p" $figures/stats
}

# What the page allocator itself has on record: pages that were asked for by
# Ashlar, or from an address where a module once was. Those of SLUB, the stack
# depot and page tables are the kernel's to keep, and so are not counted.
pages_of_modules() {
	awk '
		/slab|stack_depot|pte_alloc|p[mu]d_alloc|kasan_pop/ && !/\[/ { other = 1 }
		/\[ashlar\]|^ *0xffffffff/ { ours = 1 }
		/^nr_base_pages/ { if (ours && !other) pages += $2; ours = other = 0 }
		END { print pages + 0 }
	' /sys/kernel/debug/page_owner_stacks/show_stacks
}
