#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The tree passes every linter, and every linter can object.
# Needs: make perl clang-19 clang-format-19 shellcheck sparse python3 mypy
# Needs: linux-source-6.12 xz-utils rustfmt rust-clippy
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/testlib.sh"

copy=$tmp/copy

lint_bad_files() {
	mkdir "$copy"
	cp -r Makefile .clang-format .{ruff,rustfmt}.toml kunit module scripts userspace-shim "$copy"
	cd "$copy"
	cat >bad.c <<-EOF
		int *undeclared(int unused) {
		  return 0;
		}
	EOF
	printf '#!/bin/sh\ncd $%s\n' 1 >scripts/bad
	printf 'import os\ndef untyped(x): return x\n' >scripts/bad.py
	echo 'pub fn bad(x:&Vec<u8>)->bool{return x.len()==0;}' >bad.rs
	# An include and a call that both point up.
	cat >>module/core/base/pages.c <<-EOF
		#include <core/slab/slab.h>
		size_t climb(void) { return ashlar_slabs_destroy(NULL); }
	EOF
	fails scripts/lint bad.{c,rs} scripts/{bad,bad.py,layers} >"$tmp/complaints"
}

check "the tree is clean" scripts/lint
check "bad files fail" lint_bad_files
for linter in layout checkpatch format gcc clang sparse shellcheck ruff mypy rustfmt \
	clippy layers; do
	check "$linter objects" grep ": $linter objects:" "$tmp/complaints"
done
for finding in 'pages.c includes .*/slab.h' 'pages.c uses ashlar_slabs_destroy' 'a circle'; do
	check "layers finds: $finding" grep "$finding" "$tmp/complaints"
done
