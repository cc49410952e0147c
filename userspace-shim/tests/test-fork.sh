#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: musl-tools
# fork() against the locks of glibc, and of libraries that have fork handlers.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
musl=$O/variants/musl
sources=userspace-shim/tests/fork

# runs COMPILER SOURCE [LINK_ARGUMENT]...
runs() {
	"$1" -fno-builtin -pthread -o "$tmp/program" "$sources/$2" "${@:3}"
	bounded "$tmp/program"
}

name='fork while a thread signals and allocates inside fflush(NULL)'
check "$name: glibc's malloc" runs gcc streams.c
check "$name: archive" runs gcc streams.c "$O/libashlar-malloc.a"
check "$name: shared" runs gcc streams.c -L"$O" -Wl,-rpath,"$O" -lashlar-malloc

name='fork beside seteuid()'
check "$name: glibc's malloc" runs gcc setuid.c
check "$name: glibc" runs gcc setuid.c "$O/libashlar-malloc.a"
check "$name: musl" runs musl-gcc setuid.c -static "$musl/libashlar-malloc.a"
ASHLAR_STATS=$tmp/stats ASHLAR_STACKS=64K \
	check "$name: musl, while sampling stacks" bounded "$tmp/program"

gcc -D_GNU_SOURCE -DPLUGIN -fno-builtin -fPIC -shared -o "$tmp/plugin.so" $sources/inside-dlopen.c || exit
gcc -o "$tmp/loader" $sources/inside-dlopen.c || exit
name='fork, exec, _exit and malloc while another thread is inside dlopen()'
check "$name: glibc's malloc" bounded "$tmp/loader" "$tmp/plugin.so"
check "$name: ashlar run" bounded "$O/ashlar" run "$tmp/loader" "$tmp/plugin.so"
check "$name: ashlar heap" bounded "$O/ashlar" heap "$tmp/loader" "$tmp/plugin.so"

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
early_handlers musl musl-gcc "$musl"
early_handlers glibc gcc "$O"

# api_forks LINK_ARGUMENT...: $loaded is a library for the program to open.
api_forks() {
	gcc -pthread -o "$tmp/program" "$tmp/api.o" -Wl,--no-as-needed,-rpath,"$O" "$@"
	cd "$tmp"
	bounded "$tmp/program" ${loaded:+"$loaded"}
}

gcc -fno-builtin -Imodule/include -c -o "$tmp/api.o" $sources/api-handlers.c || exit
name="an older fork handler waits for a user of streams and the API"
check "$name: glibc's malloc" api_forks "$tmp/early.so"
check "$name: libashlar.so" api_forks "$O/libashlar.so" "$tmp/early.so"
check "$name: libashlar.a" api_forks "$tmp/early.so" -u ashlar_alloc "$O/libashlar.a"
for library in libashlar.so libashlar-malloc.so; do
	loaded=$O/$library check "$name: dlopen($library)" api_forks "$tmp/early.so"
done
