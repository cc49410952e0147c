#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# make check-amalgamation: the contract and C++, with each compiler, C library and LTO.
# Needs: g++ clang-19 lld-19 musl-tools libc++-19-dev libc++abi-19-dev gawk busybox-static
# shellcheck source=userspace-shim/tests/vendoring/lib.sh
. "$(dirname "$0")/lib.sh"

(cd "$top" && build_alone "$O/contract/cases.o" &&
	variant musl CC=musl-gcc CFLAGS='-O2 -Werror' contract/cases.o) || exit
source=$release/amalgamation/ashlar.c

# on_glibc C_COMPILER C++_COMPILER FLAG...
on_glibc() {
	local link

	silently "$1" -O2 -Wall -Wextra "${@:3}" -c "$source"
	for link in -pie -static; do
		contract_with "$1" -O2 "${@:3}" $link ashlar.o
		keeps_contract calls lifetime memory
		# shellcheck disable=SC2086 # The compiler may come with a flag.
		$2 -O2 "${@:3}" $link "$tests/vendoring/catch-all.cc" ashlar.o -o program
		has_malloc ashlar ./program
	done
}

# on_musl FLAG...
on_musl() {
	silently musl-gcc -O2 -Wall -Wextra "$@" -c "$source"
	contract_with musl-gcc -O2 "$@" -static ashlar.o
	keeps_contract calls lifetime memory
}

clang_on_musl() {
	local include

	include=/usr/include/$(uname -m)-linux-musl
	silently clang-19 -O2 -Wall -Wextra -nostdlibinc -isystem "$include" -c "$source"
	contract_with musl-gcc -static ashlar.o
	keeps_contract calls lifetime memory
}

# one_command COMPILER FLAG...
one_command() {
	silently "$@" -O2 -I"${source%/*}" "$tests/vendoring/main.c" "$source" -o program
	has_malloc ashlar ./program
}

same_with_awk() {
	ln -s "$(command -v "$1")" awk
	PATH=$PWD:$PATH "$release/scripts/amalgamation/generate" .
	cmp ashlar.c "$source"
}

scenario "GNU awk writes the same file" same_with_awk gawk
scenario "so does BusyBox's" same_with_awk busybox
scenario "gcc's plain -flto has nothing to say" one_command gcc -flto
scenario "gcc" on_glibc gcc g++
scenario "gcc, LTO" on_glibc gcc g++ -flto=auto
scenario "clang, libc++" on_glibc clang-19 'clang++-19 -stdlib=libc++'
scenario "clang, LTO" on_glibc clang-19 clang++-19 -flto
scenario "clang, ThinLTO" on_glibc clang-19 clang++-19 -flto=thin
scenario "gcc on musl" on_musl
scenario "gcc on musl, LTO" on_musl -flto=auto
scenario "clang on musl" clang_on_musl
