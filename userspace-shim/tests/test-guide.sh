#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The examples of Documentation/guide/arenas.rst print what the guide says.
# test-arena.sh runs the one without libc.
# Needs: g++
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

# example COMPILER SOURCE
example() {
	grep -Fx ".. from: $2" Documentation/guide/arenas.rst
	$1 -Wall -Wextra -Werror -Imodule/include -o "$tmp/example" "$2" \
		"$O/libashlar.a" -pthread
	"$tmp/example" >"$tmp/output"
	diff "$tmp/output" "${2%.*}.out"
}

for source in userspace-shim/examples/guide/*.c*; do
	case $source in
	*/freestanding.c) ;;
	*.c) check "the guide's ${source##*/}" example cc "$source" ;;
	*) check "the guide's ${source##*/}" example "g++ -std=c++17" "$source" ;;
	esac
done

indexes_headers() {
	local index=("$tmp/index" "$tmp/headers.index")

	cc -Wall -Wextra -Werror -Imodule/include -o "$tmp/index" \
		userspace-shim/examples/guide/index/*.c "$O/libashlar.a" -pthread
	"${index[@]}" add /usr/include/{stdio,stdlib,dirent}.h
	"${index[@]}" find fclose | grep '^/usr/include/stdio.h:[0-9]*: extern int fclose (FILE \*'
	fails "${index[@]}" find ASHLAR_ARENA_OVERHEAD
	"${index[@]}" add module/include/ashlar/*.h
	"${index[@]}" find ASHLAR_ARENA_OVERHEAD | grep ': #define ASHLAR_ARENA_OVERHEAD 256$'
	"${index[@]}" find 'struct ashlar_mark' | grep -F '{ uintptr_t opaque[4]; };'
	equal "$("${index[@]}" list | grep -cxE 'qsort|DIR|ashlar_arena_alloc|ashlar_usage_fn')" 4
	cp README.md "$tmp"
	fails "$tmp/index" "$tmp/README.md" add /usr/include/stdio.h 2>"$tmp/message"
	grep 'README.md is not an index' "$tmp/message"
}
check "the worked example indexes headers, and answers from its file" indexes_headers
