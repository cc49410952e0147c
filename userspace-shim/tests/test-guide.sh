#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The examples of Documentation/api-guide.rst print what the guide says.
# test-arena.sh runs the one without libc.
# Needs: g++
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

# example COMPILER SOURCE
example() {
	grep -F "literalinclude:: ../$2" Documentation/api-guide.rst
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
