#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar run behaves like env, wherever it is installed.
# Needs: musl-tools strace
# shellcheck disable=SC2016 # Child shells expand what is in single quotes.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

sources=userspace-shim/tests/tools
ashlar=$O/ashlar
library=$(realpath "$O/libashlar-malloc.so")
export TMPDIR=$tmp

echo 'int main(void) { return 7; }' >"$tmp/seven.c"
gcc -D_GNU_SOURCE -o "$tmp/whose-malloc" $sources/whose-malloc.c || exit
gcc -shared -o "$tmp/libother.so" userspace-shim/bench/empty.c || exit

# exits STATUS COMMAND...: leaves COMMAND's stderr in $tmp/err.
exits() {
	local status=0

	"${@:2}" 2>"$tmp/err" || status=$?
	cat "$tmp/err" >&2
	equal $status "$1"
}

takes_over() {
	equal "$("$ashlar" run -- "$tmp/whose-malloc" 2>&1)" "$library"
	equal "$("$ashlar" run sh -c 'cd / && "$0"' "$tmp/whose-malloc")" "$library"
}
check "run: Ashlar is the malloc of the command and its children" takes_over

like_env() {
	equal "$(echo in | "$ashlar" run -- A='1 2' sh -c 'cat; echo "$A|$1"' - --help)" \
		$'in\n1 2|--help'
	exits 42 "$ashlar" run -- sh -c 'exit 42'
	exits 127 "$ashlar" run -- no-such-command
	grep -q 'no-such-command: No such file' "$tmp/err"
	exits 126 "$ashlar" run -- "$tmp/seven.c"
	exits 125 "$ashlar" run --
	exits 125 "$ashlar" run --no-such-option true
	exits 125 "$ashlar" no-such-subcommand
	exits 125 "$ashlar" --help >/dev/full
}
check "run: arguments, input, variables and exit statuses are as env's" like_env

signals() {
	local pid

	"$ashlar" run -- sh -c 'echo $$ >"$0"; kill -TERM $$' "$tmp/pid" &
	pid=$!
	exits 143 wait $pid
	equal "$(cat "$tmp/pid")" $pid
}
check "run: the command keeps the process, so signals reach it" signals

keeps_preload() {
	local list

	list=$(LD_PRELOAD=$tmp/libother.so "$ashlar" run -- printenv LD_PRELOAD)
	[[ $list == "${library%/*}"/*libashlar-malloc.so:$tmp/libother.so:*/libashlar-gcc.so ]]
	equal "$(LD_PRELOAD=$list "$ashlar" run -- printenv LD_PRELOAD)" "$list"
}
check "run: keeps LD_PRELOAD, and nested runs do not lengthen it" keeps_preload

moved_prefix() {
	local prefix=$tmp/$1 file

	mkdir -p "$tmp/prefix/bin" "$tmp/prefix/lib"
	cp "$ashlar" "$tmp/prefix/bin"
	for file in "$O"/libashlar-*.so; do
		cp "$file" "$tmp/prefix/lib/${file##*/}.0"
	done
	cp -R "$O/ashlar-preload" "$tmp/prefix/lib"
	find "$tmp/prefix/lib" -type l -exec sh -c 'ln -sf "$(readlink "$0").0" "$0"' {} \;
	mv "$tmp/prefix" "$prefix"
	ln -sf "$prefix/bin/ashlar" "$tmp/link"
	equal "$("$tmp/link" run -- sh -c '"$0"' "$tmp/whose-malloc" 2>&1)" \
		"$(realpath "$prefix")/lib/libashlar-malloc.so.0"
}
check "run: finds its library after the prefix has moved" moved_prefix moved
check "run: works from a path with a space" moved_prefix 'a b'
check "run: works from a path with a colon or \$LIB" moved_prefix 'a:$LIB'

refuses_open_directory() {
	chmod 777 "$tmp/ashlar-$(id -u)"
	exits 125 "$tmp/a b/bin/ashlar" run -- true
	grep -q 'only you can write' "$tmp/err"
}
check "run: loads nothing through a directory that others can write" \
	refuses_open_directory

missing_library() {
	rm "$tmp/moved/lib/libashlar-malloc.so.0"
	exits 125 "$tmp/moved/bin/ashlar" run -- true
	grep -q 'lib/libashlar-malloc.so.0' "$tmp/err"
}
check "run: names the library that it cannot find" missing_library

# warns REASON COMPILER...: the program runs all the same.
warns() {
	"${@:2}" -o "$tmp/seven" "$tmp/seven.c"
	PATH=$tmp:$PATH exits 7 "$ashlar" run -- seven
	grep -q "warning: $tmp/seven $1" "$tmp/err"

	echo "#! $tmp/seven -x" >"$tmp/script"
	chmod +x "$tmp/script"
	exits 7 "$ashlar" run -- "$tmp/script"
	grep -q "warning: $tmp/seven $1" "$tmp/err"

	exits 7 "$ashlar" run --quiet -- "$tmp/seven"
	[ ! -s "$tmp/err" ]
}
check "run: warns of a static program" warns 'is static' gcc -static
check "run: warns of a static PIE" warns 'is static' gcc -static-pie
check "run: warns of a program with its own malloc" \
	warns 'has its own malloc' gcc -fno-builtin $sources/bump-malloc.c
check "run: warns of it with a System V hash table too" \
	warns 'has its own malloc' gcc -fno-builtin $sources/bump-malloc.c \
	-Wl,--hash-style=sysv
check "run: warns of a musl program, and does not break it" \
	warns 'is built for another C library' musl-gcc

sees_through_rustup() {
	mkdir "$tmp/cargo"
	gcc -fno-builtin -o "$tmp/real-rustc" $sources/bump-malloc.c "$tmp/seven.c"
	cat >"$tmp/cargo/rustup" <<-END
		#!/bin/sh
		[ "\$*" != "which rustc --toolchain nightly" ] || echo $tmp/real-rustc
	END
	chmod +x "$tmp/cargo/rustup"
	ln -s rustup "$tmp/cargo/rustc"
	exits 0 "$ashlar" run -- "$tmp/cargo/rustc" +nightly
	grep -q 'real-rustc has its own malloc' "$tmp/err"
}
check "run: warns of the rustc that rustup would start" sees_through_rustup

no_false_warning() {
	local loader

	gcc -D_GNU_SOURCE -no-pie -fno-pie -Wl,--hash-style=sysv \
		-o "$tmp/plain" $sources/whose-malloc.c
	loader=$(readelf -l "$tmp/plain" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
	equal "$("$ashlar" run -- "$tmp/plain" 2>&1)" "$library"
	equal "$("$ashlar" run -- "$loader" "$tmp/plain" 2>&1)" "$library"
}
check "run: no warning for a plain program, or for the loader" no_false_warning

# advice NAME RUN_ARGUMENT...: how many huge pages a program so named is advised.
advice() {
	cp "$tmp/chunks" "$tmp/$1"
	strace -o "$tmp/trace" -e trace=madvise "$ashlar" run "${@:2}" "$tmp/$1" || return
	grep -c "[02468ace]00000, ${chunk:-2097152}, MADV_HUGEPAGE" "$tmp/trace"
}

gcc_chunks() {
	local value

	gcc -D_GNU_SOURCE -o "$tmp/chunks" $sources/map-chunks.c
	equal "$(advice cc1plus ASHLAR_HUGEPAGES=always)" 8
	equal "$(advice cc1plus ASHLAR_HUGEPAGES=$' Never\r')" 0
	equal "$(advice cc1plus --malloc-only)" 0
	equal "$(advice clang ASHLAR_HUGEPAGES=always)" 0
	# By default each is timed, and a cold one may cost later ones their advice.
	for value in '' 'never ever' always,never; do
		equal "$(advice cc1 ASHLAR_HUGEPAGES="$value")" 8
		(($(grep -c MADV_NOHUGEPAGE "$tmp/trace" || true) <= 7))
	done

	gcc -D_GNU_SOURCE -DPAGE=16384 -rdynamic -o "$tmp/chunks" $sources/map-chunks.c
	equal "$(chunk=$((8 << 20)) advice cc1 ASHLAR_HUGEPAGES=always)" 8

	gcc -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -o "$tmp/chunks" $sources/map-chunks.c
	equal "$(advice lto1 ASHLAR_HUGEPAGES=always)" 8
}
check "run: gcc's chunks get huge pages, and no one else's" gcc_chunks
