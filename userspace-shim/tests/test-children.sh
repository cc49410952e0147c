#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: libc6-i386 musl-tools
# What a build starts under "ashlar run" runs silently, whatever its C library.
# shellcheck disable=SC2016 # Child shells expand what is in single quotes.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

if [ "$(uname -m)" != x86_64 ]; then
	echo "ok - children # SKIP the other C libraries here are for x86-64"
	exit
fi

install_old_glibc() {
	command -v micromamba >/dev/null || die "an old glibc has to come from micromamba"
	logged "installing glibc 2.17" \
		micromamba create -qy -p "$PWD/env" -c conda-forge sysroot_linux-64=2.17
}

# shellcheck source=scripts/cache.sh
old=$(. scripts/cache.sh && cached glibc-2.17 install_old_glibc)/env/x86_64-conda-linux-gnu/sysroot
[ -d "$old" ] || exit
sources=$top/userspace-shim/tests
cd "$tmp" || exit

old_gcc() {
	gcc --sysroot="$old" -B"$old/usr/lib64" -L"$old/usr/lib64" -fno-builtin "$@" \
		"-Wl,--dynamic-linker=$old/lib64/ld-2.17.so,--disable-new-dtags,-rpath=$old/lib64"
}
old_gcc "$sources/install/only-libc.c" -o old || exit
musl-gcc "$sources/install/only-libc.c" -o musl || exit
gcc "$sources/install/only-libc.c" -o native || exit

# child_says WORD PROGRAM [SETTING]...: the program prints whose malloc it has.
child_says() {
	printf 'all:\n\t@%s\n' "$2" >Makefile
	equal "$(limited_output bounded "${ashlar:-$O/ashlar}" run ASHLAR_LIMIT=16M "${@:3}" make -s)" "$1"
}

check "a program with glibc 2.17 and no other library gets Ashlar" child_says ashlar ./old
check "it does so with every setting" \
	child_says ashlar ./old ASHLAR_BACKGROUND=1 ASHLAR_STATS="$tmp/stats" ASHLAR_STACKS=4K
check "a dynamic musl program runs without" child_says libc ./musl
check "a 32-bit program runs without" child_says '' '/lib32/libc.so.6 >/dev/null'
check "a shell may read LD_PRELOAD as code" \
	child_says ashlar 'sh -c "LD_PRELOAD=$$LD_PRELOAD ./native"'

old_with_threads() {
	old_gcc -pthread "$sources"/fork/early-{handlers,library}.c -o threads
	silently bounded "$O/ashlar" run ./threads
	silently bounded "$O/ashlar" run ASHLAR_BACKGROUND=1 ./threads
	old_gcc -DPLUGIN -fPIC -shared "$sources/process/thread-buffers.c" -o buffers.so
	old_gcc -pthread "$sources/process/thread-buffers.c" -ldl -o buffers
	silently bounded "$O/ashlar" run ./buffers ./buffers.so
}
check "glibc 2.17: threads, forks and plugins" old_with_threads

installed() {
	local ashlar="$tmp/a prefix/bin/ashlar"

	make -s -C "$top" O="$O" install prefix="$tmp/a prefix" DESTDIR=
	export TMPDIR=$tmp
	child_says ashlar ./native
	child_says libc ./musl
	child_says '' '/lib32/libc.so.6 >/dev/null'
}
check "the same holds once it is installed, under a path with a space" installed
