#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Ashlar linked into a kernel tree, as Documentation/reference/module.rst has it. The kernel
# is kunit.py's own, User-Mode Linux, and has no checker to shut the fast paths.
# Needs: python3 linux-source-6.12 xz-utils bc bison flex
# shellcheck source=module/tests/vmlib.sh
. "$(dirname "$0")/vmlib.sh"

# Of hard links, so a file is replaced, never written to.
link_tree() {
	cp -al "$source/." .
	rm .complete
	sed -i '$a source "lib/ashlar/module/Kconfig"' lib/Kconfig
	# shellcheck disable=SC2016 # That is for make.
	sed -i '$a obj-$(CONFIG_ASHLAR) += ashlar/' lib/Makefile
}

kunit_py() {
	# shellcheck source=scripts/cache.sh
	. scripts/cache.sh
	source=$(scripts/kernel-source)
	tree=$(cached "builtin-${source##*/linux-}" link_tree)
	cd "$tree"
	exec 9>.lock
	flock 9
	# The dates of another checkout's objects mean nothing.
	[ "$(readlink lib/ashlar)" = "$top" ] || rm -rf .kunit/lib/ashlar
	ln -sfn "$top" lib/ashlar
	python3 -B tools/testing/kunit/kunit.py run --kunitconfig lib/ashlar |
		tee "$tmp/results"
	# That driver warns at boot in kunit.py's configuration, with or without Ashlar.
	fails grep -E 'BUG:|WARNING:' <(grep -v um_pci_init .kunit/test.log)
}

suites_ran() {
	local source

	for source in kunit/*-test.c; do
		grep -F "[PASSED] $(grep -oP '^SUPPORT_SUITE\("\K[^"]*' "$source") " "$tmp/results"
	done
}

check "kunit.py run passes with Ashlar built in" kunit_py
check "every suite of both homes has passed there" suites_ran
