#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The tree passes every linter, and every linter can object.
# Needs: make perl clang-19 clang-format-19 shellcheck sparse
# Needs: linux-source-6.12 xz-utils
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/testlib.sh"

copy=$tmp/copy

lint_bad_files() {
	mkdir "$copy"
	cp -r Makefile .clang-format kunit module scripts userspace-shim "$copy"
	cd "$copy"
	cat >bad.c <<-EOF
		int *undeclared(int unused) {
		  return 0;
		}
	EOF
	printf '#!/bin/sh\ncd $%s\n' 1 >scripts/bad
	fails scripts/lint bad.c scripts/bad >"$tmp/complaints"
}

check "the tree is clean" scripts/lint
check "bad files fail" lint_bad_files
for linter in layout checkpatch format gcc clang sparse shellcheck; do
	check "$linter objects" grep ": $linter objects:" "$tmp/complaints"
done
