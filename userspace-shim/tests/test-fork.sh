#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: musl-tools
# fork() against the locks of glibc, and of libraries that have fork handlers.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

fork_during_fflush() {
	gcc -fno-builtin -pthread -o "$tmp/streams" \
		userspace-shim/tests/fork/streams.c "$O/libashlar-malloc.a"
	"$tmp/streams"
}

check "fork while a thread allocates inside fflush(NULL)" fork_during_fflush

variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
sources=userspace-shim/tests/fork

# forks LINK_ARGUMENT...
forks() {
	"$cc" -pthread -o "$tmp/program" "$tmp/main.o" -Wl,--no-as-needed "$@"
	bounded env LD_LIBRARY_PATH="$dir" LD_PRELOAD="${preload-}" "$tmp/program"
}

# early_handlers LIBC COMPILER DIRECTORY
early_handlers() {
	local name="$1: a library registers its fork handlers first" cc=$2 dir=$3
	local shared=$dir/libashlar-malloc.so archive=$dir/libashlar-malloc.a

	"$cc" -fno-builtin -c -o "$tmp/main.o" $sources/early-handlers.c || exit
	"$cc" -fPIC -c -o "$tmp/early.o" $sources/early-library.c || exit
	"$cc" -shared -pthread -o "$tmp/early.so" "$tmp/early.o" || exit

	check "$name, libc's malloc" forks "$tmp/early.so"
	preload=$shared check "$name, preloaded" forks "$tmp/early.so"
	check "$name, linked before it" forks "$shared" "$tmp/early.so"
	check "$name, linked after it" forks "$tmp/early.so" "$shared"
	check "$name, static" forks -static "$tmp/early.o" "$archive"
	# On musl, nothing in a program runs before its libraries' constructors.
	[ "$1" = musl ] || check "$name, archive" forks "$tmp/early.so" "$archive"
}
early_handlers glibc gcc "$O"
early_handlers musl musl-gcc "$O/variants/musl"
