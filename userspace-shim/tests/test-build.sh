#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: g++ clang-19 lld-19 musl-tools
# What the libraries export, and building them with other people's flags.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

export LC_ALL=C

# listed KIND...: the names of these kinds in the list of what has been released.
listed() {
	local kind

	for kind; do
		sed -n "s/^$kind //p" userspace-shim/tests/install/exports
	done | sort
}

defined() {
	nm --defined-only --extern-only --just-symbols "$@" | grep -v -e : -e '^$' | sort
}

# exports DIRECTORY glibc|musl
exports() {
	diff <(listed api) <(defined -D "$1/libashlar.so")
	diff <(listed api marker malloc shared new nothrow "$2" "$2-shared") \
		<(defined -D "$1/libashlar-malloc.so")
	# The archives may also hold hidden names that start with ashlar_.
	equal "$(defined "$1/libashlar.a" | grep -v ^ashlar_)" ''
	diff <(listed malloc new "$2") \
		<(defined "$1/libashlar-malloc.a" | grep -v ^ashlar_)
	equal "$(readelf -d "$1"/libashlar{,-malloc}.so |
		grep NEEDED | grep -vE '\[(libc\.so|ld-linux)')" ''
}
check "the libraries export the listed names, and need only libc" exports "$O" glibc

# suits_old_glibc DIRECTORY: what "ashlar run" preloads needs no version past 2.17.
suits_old_glibc() {
	equal "$(nm -Du "$1"/libashlar-{malloc,gcc}.so | grep -E '@GLIBC_2\.(1[89]|[2-9][0-9])')" ''
}
check "the preloaded libraries need no glibc newer than 2.17" suits_old_glibc "$O"

variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
check "on musl they leave libc's private names alone" exports "$O/variants/musl" musl

declared() {
	diff <(listed api) <(gcc -E -P -Imodule/include module/include/ashlar/ashlar.h |
		tr '\n' ' ' | grep -oP '"default"\)\)\)[^;]*?\Kashlar_\w+(?=\()' | sort -u)
}
check "the list is what the headers declare" declared

cxx=userspace-shim/tests/cxx
g++ -O1 -fno-builtin -Imodule/include -c $cxx/operators.cc -o "$tmp/operators.o" || exit
g++ -O0 -c $cxx/replaced.cc -o "$tmp/replaced.o" || exit

# works VARIANT: whichever compiler built it, plain g++ can use it.
works() {
	local dir=$O/variants/$1 object

	exports "$dir" glibc
	suits_old_glibc "$dir"
	export ASHLAR_LIMIT=64M
	for object in operators replaced; do
		g++ "$tmp/$object.o" -o "$tmp/program"
		"$dir/ashlar" run "$tmp/program"
		g++ -fno-lto "$tmp/$object.o" "$dir/libashlar-malloc.a" -static -o "$tmp/program"
		"$tmp/program"
	done
	# Neither gcc's bytecode nor clang's.
	fails grep -F .gnu.lto_ <(readelf -SW "$dir"/*.a)
	readelf -h "$dir"/*.a >/dev/null
}

# What Debian, Ubuntu, Fedora and Arch pass, all at once.
variant distribution all CPPFLAGS='-Wdate-time -D_FORTIFY_SOURCE=3' \
	CFLAGS="-O2 -flto=auto -fPIE -fno-plt -fno-semantic-interposition \
		-fstack-protector-strong -fstack-clash-protection \
		-fno-omit-frame-pointer -Wformat -Werror=format-security" \
	LDFLAGS='-pie -Wl,-Bsymbolic-functions,-O1,--as-needed,-z,relro,-z,now,-z,defs'
check "gcc, with LTO and the distributions' flags" works distribution

variant small all CC=clang-19 \
	CFLAGS="-Os -flto=thin -ffunction-sections -fno-exceptions \
		-fno-asynchronous-unwind-tables -fno-semantic-interposition" \
	LDFLAGS='-fuse-ld=lld-19 -Wl,--gc-sections,--icf=all,-Bsymbolic-functions'
check "clang and lld, with ThinLTO and the flags for a small system" works small

# compiles VARIABLE=VALUE...: prints how many of two files had to be compiled.
compiles() {
	make O="$tmp/o" CC=gcc CFLAGS=-O0 LDFLAGS= CPPFLAGS= "$@" \
		"$tmp/o/obj/api/module/core/base/pages.o" \
		"$tmp/o/obj/userspace-shim/tools/main.o" | grep -c '^  CC'
}

rebuilds() {
	local setting

	equal "$(compiles)" 2
	for setting in CC=clang-19 "CFLAGS=-DA='\"#, \$\$b\"'" CPPFLAGS=-DA DEBUG=1; do
		equal "$(compiles "$setting")" 2
		equal "$(compiles "$setting")" 0
		equal "$(compiles)" 2
	done
}
check "objects are rebuilt when the compiler or a flag changes, and only then" rebuilds

refuses_untested() {
	fails make -s O="$tmp/mips" CC='clang-19 --target=mips64el-linux-gnuabi64' 2>"$tmp/stderr"
	grep -m 1 error: "$tmp/stderr" | grep 'Ashlar supports only'
}
check "a build for an architecture that is not tested stops, and says why" refuses_untested

refuses_32_bits() {
	fails make -s O="$tmp/32" CC='clang-19 --target=i686-linux-gnu' 2>"$tmp/stderr"
	grep -m 1 error: "$tmp/stderr" | grep 'Ashlar needs a 64-bit target'
}
check "a 32-bit build stops, and its first error says why" refuses_32_bits
