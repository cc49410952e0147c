#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: musl-tools clang-19 lld-19 llvm-19 libclang-rt-19-dev cmake ninja-build
# C++ on static musl, with the libc++ that the toolchain is built on.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sysroot=$(scripts/toolchain/sysroot) || exit
variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
archive=$O/variants/musl/libashlar-malloc.a
cxx=(clang++-19 --config="$sysroot/c++.cfg")
cd "$tmp" || exit

"${cxx[@]}" -fPIE -fno-builtin -I"$top/module/include" -DPLAIN -c \
	"$top"/userspace-shim/tests/cxx/{operators,replaced,runtime}.cc || exit

runs() {
	"${cxx[@]}" "$@" -o program
	"$O/ashlar" check program
	ASHLAR_LIMIT=64M silently ./program
}

# in_every_link DESCRIPTION OBJECT
in_every_link() {
	check "$1: the archive last" runs -static "$2" -Wl,-u,ashlar_as_malloc "$archive"
	check "$1: all of it first, as in the toolchain" runs -static -Wl,--gc-sections \
		-Wl,--whole-archive "$archive" -Wl,--no-whole-archive "$2"
}
in_every_link "every form of new, and the new-handler" operators.o
in_every_link "a replaced new" replaced.o
in_every_link "exceptions, threads, thread_local and fork" runtime.o
check "the same as a static PIE" runs -static-pie runtime.o "$archive"

# LLVM's unwinder comes with no flag.
has_stacks() {
	"${cxx[@]}" -static -O1 "$top/userspace-shim/tests/stacks/names.cc" "$archive" -o names
	ASHLAR_STATS=s ASHLAR_STACKS=512K silently ./names
	"$O/ashlar" stat --folded s | grep ';main;parser::plain(int) 1048576$'
}
check "ASHLAR_STACKS walks the stack" has_stacks

wrong_archive() {
	fails "${cxx[@]}" -static runtime.o "$O/libashlar-malloc.a" 2>stderr
	grep this_Ashlar_is_for_glibc stderr
	fails musl-gcc -static "$top/userspace-shim/tests/install/only-libc.c" \
		-Wl,-u,ashlar_as_malloc "$O/libashlar-malloc.a" 2>stderr
	grep this_Ashlar_is_for_glibc stderr
}
check "linking the archive for glibc fails, and says why" wrong_archive
