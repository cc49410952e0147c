#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: cmake g++ git groff-base musl-tools pkgconf
# make install, uninstall and dist, and use from outside the checkout.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$top/userspace-shim/tests/install
version=$(make -s version)
prefix="$tmp/moved here"
quick=(-s -j"$(nproc)" CC=gcc CPPFLAGS= CFLAGS=-O0 LDFLAGS=)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
unset DESTDIR PREFIX
# Copies of the source must build into their own directories.
export -n O
variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
cd "$tmp" || exit

# has_malloc WHOSE COMMAND...
has_malloc() {
	equal "$(ASHLAR_LIMIT=16M limited_output "${@:2}")" "$1"
}

stages() {
	umask 077
	make -s -C "$top" O="$O" install prefix=/opt/ashlar DESTDIR="$tmp/stage's"
	equal "$(ls "$tmp/stage's")" opt
	mv "$tmp/stage's/opt/ashlar" "$prefix"
	equal "$(find "$prefix" ! -perm -444)" ''
	equal "$(find -L "$prefix" -type l)" ''
	fails grep -rIE --exclude='*.rst' '@[A-Z_]+@|/opt/ashlar|stage' "$prefix"
}
check "make install stages a prefix that all can read, and that names no path" stages

complete() {
	local file

	diff -r "$top/module/include" "$prefix/include"
	for file in "$O"/lib*.a; do
		cmp "$file" "$prefix/lib/${file##*/}"
	done
	for file in "$O"/lib*.so; do
		cmp "$file" "$prefix/lib/${file##*/}.0"
	done
	for file in ashlar ashlar-malloc; do
		[ -f "$prefix/lib/lib$file.so.$version" ]
		readelf -d "$prefix/lib/lib$file.so" | grep "SONAME.*\[lib$file.so.0]"
	done
	equal "$("$prefix/bin/ashlar" --version)" "ashlar $version"
	(cd "$prefix/share/doc/ashlar" && grep -oP '\]\(\K[^)#]+' README.md | xargs ls -d)
	equal "$(grep -m 1 '^## ' "$prefix/share/doc/ashlar/CHANGELOG.md")" "## $version"
	"$prefix/bin/ashlar-collapse" --help
}
check "every header, library and tool is there, with versioned sonames" complete

# runs_from BINDIR LIBDIR
runs_from() {
	"$1/ashlar" run -- cat /proc/self/maps >maps
	grep -F "$(realpath "$2")/libashlar-malloc.so.$version" maps
	grep -F "$(realpath "$2")/libashlar-gcc.so.0" maps
	gcc "$sources/only-libc.c" -o unlinked
	has_malloc libc ./unlinked
	has_malloc ashlar "$1/ashlar" run ./unlinked
}
check "ashlar run works in the moved prefix" \
	runs_from "$prefix/bin" "$prefix/lib"

# with_pkg_config LIBDIR PACKAGE WHOSE COMPILER SOURCE [-static]
with_pkg_config() {
	local flags

	flags=$(PKG_CONFIG_PATH=$1/pkgconfig pkg-config --cflags --libs \
		${6:+--static} "$2 = $version")
	eval "flags=($flags)"
	"$4" -Wl,--as-needed "$sources/$5" "${flags[@]}" ${6:+"$6"} -o program
	LD_LIBRARY_PATH=$1 has_malloc "$3" ./program
}
for static in '' -static; do
	check "pkg-config ashlar $static leaves malloc alone" \
		with_pkg_config "$prefix/lib" ashlar libc gcc api.c $static
	for source in api.c only-libc.c only-new.cc; do
		[[ $source == *.cc ]] && compiler=g++ || compiler=gcc
		check "pkg-config ashlar-malloc $static replaces malloc in $source" \
			with_pkg_config "$prefix/lib" ashlar-malloc ashlar \
			"$compiler" $source $static
	done
done

bare_archive() {
	g++ -static "$sources/only-new.cc" "$prefix/lib/libashlar-malloc.a" -o program
	has_malloc ashlar ./program
	nm program | grep ' T malloc$'
	fails grep _int_malloc <(nm program)
}
check "a call to new alone pulls the whole replacement from the archive" bare_archive

with_cmake() {
	local program

	cmake -S "$sources" -B cmake -DCMAKE_PREFIX_PATH="$prefix"
	cmake --build cmake
	for program in cmake/api cmake/api-archive; do
		has_malloc libc "$program"
	done
	for program in cmake/malloc-*; do
		has_malloc ashlar "$program"
	done
	fails grep libashlar <(readelf -d cmake/*-archive cmake/*-static)
}
check "find_package(Ashlar) works in the moved prefix" with_cmake

man_pages() {
	local man=$prefix/share/man page word

	for page in "$man"/man?/*; do
		silently groff -man -ww -z "$page"
		sed 's/\\-/-/g' "$page" >"${page##*/}.text"
	done
	for word in $(for command in run race check heap stat; do
		"$O/ashlar" $command --help
	done | grep -oE -- '--[a-z][a-z-]+'); do
		grep -qwe "$word" ashlar.1.text || equal "no $word" "$word"
	done
	for word in $(grep -rohE '^ \* ashlar_\w+\(\) -' "$prefix/include" | tr -d '*()-'); do
		grep -qw "$word" ashlar.3.text || equal "no $word" "$word"
	done
}
check "the man pages are well formed, and have every option and function" man_pages

on_musl() {
	make -s -C "$top" O="$O/variants/musl" install prefix="$tmp/musl"
	with_pkg_config "$tmp/musl/lib" ashlar-malloc ashlar musl-gcc api.c -static
	with_pkg_config "$tmp/musl/lib" ashlar-malloc ashlar musl-gcc only-libc.c -static
	with_pkg_config "$tmp/musl/lib" ashlar-malloc ashlar musl-gcc only-libc.c
}
check "a plain make install installs a musl build as it is" on_musl

uninstalls() {
	touch "$prefix/lib/other.so"
	make -s -C "$top" O="$O" uninstall prefix="$prefix"
	equal "$(find "$prefix" ! -type d -o -iname ashlar)" "$prefix/lib/other.so"
}
check "make uninstall removes it all, and nothing else" uninstalls

relative_prefix() {
	fails make -s -C "$top" O="$O" install prefix=here 2>stderr
	grep "'here/bin' is not an absolute path" stderr
}
check "a relative prefix is refused" relative_prefix

from_tarball() {
	local lib=lib/x86_64-linux-gnu src=ashlar-$version

	tar -xvf "$(make -s -C "$top" O="$tmp/dist" dist)" >packed
	make -C "$src" "${quick[@]}" install prefix="$tmp/c"
	make -s -C "$src" install prefix="$tmp/a" libdir="$tmp/a/$lib"
	make -s -C "$src" dist
	cmp dist/*.tar.gz "$src"/build/*.tar.gz
	git -C "$src" init -q
	diff <(cut -d/ -f2- packed | sort) \
		<(git -C "$src" ls-files --others --exclude-standard | sort)
	rm -rf "$src"
	with_pkg_config "$tmp/c/lib" ashlar-malloc ashlar g++ only-new.cc -static
	mv a b
	runs_from b/bin "b/$lib"
	with_pkg_config "$tmp/b/$lib" ashlar-malloc ashlar gcc api.c
}
check "the tarball installs in one step, with any libdir, stays clean and remakes itself" \
	from_tarball
