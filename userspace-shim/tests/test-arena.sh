#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Arenas in real processes, on libc and without it, and from C++.
# Needs: g++ clang-19 binutils gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
# Needs: libclang-rt-19-dev llvm-19-dev
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=userspace-shim/tests/arena
flags=(-O2 -Wall -Wextra -Werror -Imodule/include)

cc "${flags[@]}" -D_GNU_SOURCE -c -o "$tmp/process.o" $sources/process.c || exit
for library in ashlar ashlar-freestanding; do
	cc -o "$tmp/$library" "$tmp/process.o" "$O/lib$library.a" -pthread || exit
done

stops_at_stale_mark() {
	fails "$1" stale-mark 2>"$tmp/message"
	grep 'stale or foreign mark' "$tmp/message"
}

for library in ashlar ashlar-freestanding; do
	while read -r scenario description; do
		check "lib$library: $description" \
			timeout 120 "$tmp/$library" "$scenario"
	done <<-END
		loop rewinding in a loop makes no system call
		buffer an arena in a buffer makes no system call
		many-gib 12 GiB take few system calls and little slack
		peak a lone peak leaves the process's memory
		signals signal handlers allocate in the middle of allocations
		children 20 GiB from children are valid in parent and siblings
		killed children killed while allocating block no one
		shared-limit a limit holds across processes
		shared-buffer a caller's shared mapping serves children
		narrow arenas fit into a limited address space
		seeds each table has a seed of its own
	END
	check "lib$library: a stale mark is reported" \
		stops_at_stale_mark "$tmp/$library"
done
check "a table of names grows in small steps" "$tmp/ashlar-freestanding" steps
check "errno names the cause" "$tmp/ashlar" errors
check "ASHLAR_LIMIT counts arenas" \
	env ASHLAR_LIMIT=32M "$tmp/ashlar" process-limit

cc "${flags[@]}" -D_GNU_SOURCE -o "$tmp/many" $sources/many.c \
	"$O/libashlar-malloc.a" -pthread || exit
while read -r scenario description; do
	check "$description" timeout 120 "$tmp/many" "$scenario"
done <<-END
	concurrent concurrent arenas take few mappings, and give them back
	racing threads and signal handlers share those mappings safely
	refused what the system refuses to unmap goes back later
	shared thousands of shared arenas leave room for malloc
	shared-narrow so they do in a limited address space
END

# leak_verdicts COMPILER SANITIZER LIBRARY
leak_verdicts() {
	local kind ending

	$1 -fsanitize="$2" "${flags[@]}" -o "$tmp/leaks" $sources/leaks.c \
		"$O/$3" -Wl,-rpath,"$O" -pthread
	for kind in 0 1 2 8; do
		silently "$tmp/leaks" $kind keep
		for ending in rewind reuse destroy; do
			fails env LSAN_OPTIONS=symbolize=0 "$tmp/leaks" $kind $ending 2>"$tmp/report"
			grep -F '3000 byte(s) leaked in 30 allocation(s)' "$tmp/report"
		done
	done
}
check "gcc's LeakSanitizer follows pointers in live arenas, and only those" \
	leak_verdicts gcc leak libashlar.a
check "so does clang's ASan, with the shared library" \
	leak_verdicts clang-19 address libashlar.so

# stands_alone PREFIX ARCHIVE: no imports, variables, TLS or constructors, and
# no names that could clash with the program's.
stands_alone() {
	"$1ld" -r -o "$tmp/whole.o" --whole-archive "$2"
	equal "$("$1nm" -u "$tmp/whole.o")" ""
	equal "$("$1nm" -g "$tmp/whole.o" | grep -v ' ashlar_')" ""
	equal "$("$1size" "$tmp/whole.o" | awk 'NR == 2 { print $2 + $3 }')" 0
}

# counts_calls COMPILER ARCHIVE [EMULATOR...]
counts_calls() {
	local example=userspace-shim/examples/guide/freestanding

	$1 "${flags[@]}" -ffreestanding -nostdlib -static -o "$tmp/counts" \
		$example.c "$2"
	"${@:3}" "$tmp/counts" | diff - $example.out
}

# rebuilt COMPILER CFLAGS PREFIX [EMULATOR...]
rebuilt() {
	local archive=$tmp/${1%% *}/libashlar-freestanding.a

	make -s O="${archive%/*}" CC="$1" CFLAGS="$2" "$archive"
	stands_alone "$3" "$archive"
	counts_calls "$1" "$archive" "${@:4}"
}

check "the freestanding library stands alone" \
	stands_alone "" "$O/libashlar-freestanding.a"
check "a program without libc counts its children's calls" \
	counts_calls cc "$O/libashlar-freestanding.a"
check "so it does with clang and flags that need a runtime" \
	rebuilt clang-19 "-O0 -fstack-protector-all -fsanitize=undefined" ""
# The emulator keeps a record of every page of a mapping: offer it fewer.
check "so it does on arm64" \
	rebuilt "aarch64-linux-gnu-gcc -mno-outline-atomics" -O2 \
	aarch64-linux-gnu- qemu-aarch64 -R 4G

classes() {
	"$@" "${flags[@]}" -O0 -Wpedantic -Wshadow -o "$tmp/classes" \
		$sources/classes.cpp "$O/libashlar.a" -pthread
	"$tmp/classes" "$tmp/classes.arena"
}

check "the C++ classes work" classes g++ -std=c++17
check "they work in C++11 without exceptions" \
	classes clang++-19 -std=c++11 -fno-exceptions

# Every line that is marked must have an error, and no other.
refuses_harm() {
	local source=$sources/harmful.cpp

	fails "$@" -std=c++17 -Imodule/include -fsyntax-only $source 2>"$tmp/errors"
	diff <(grep -n '// refused$' $source | cut -d: -f1) \
		<(sed -n "s|^$source:\([0-9]*\):[0-9]*: error: .*|\1|p" "$tmp/errors" | sort -nu)
}
check "conversions that would do harm do not compile with g++" refuses_harm g++
check "nor with clang" refuses_harm clang++-19 -ferror-limit=0

llvm_containers() {
	# shellcheck disable=SC2046 # These are lists of flags.
	clang++-19 -std=c++17 -fno-exceptions "${flags[@]}" -O0 -o "$tmp/llvm" \
		-isystem "$(llvm-config-19 --includedir)" $sources/llvm.cpp "$O/libashlar.a" \
		-pthread $(llvm-config-19 --link-static --ldflags --libs support)
	"$tmp/llvm"
}
check "LLVM's containers take the adaptor" llvm_containers
