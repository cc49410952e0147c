#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar.c, from the tarball. It is slow to compile, so each compile here stands for
# several properties. "make check-amalgamation" tries every combination.
# Needs: g++ clang-19 lld-19 musl-tools busybox-static
# shellcheck source=userspace-shim/tests/vendoring/lib.sh
. "$(dirname "$0")/vendoring/lib.sh"

(cd "$top" && build_alone "$O/contract/cases.o" &&
	variant musl CC=musl-gcc CFLAGS='-O2 -Werror' contract/cases.o) || exit
cp -r "$release/amalgamation/." "$tests/vendoring/main.c" .
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

with_gcc() {
	silently cc -O1 "${strict[@]}" -c ashlar.c -o gcc.o
	silently cc main.c gcc.o -o program
	has_malloc ashlar ./program
	contract_with gcc gcc.o
	keeps_contract calls lifetime
}
check "gcc needs no flag, gives no warning, and the result keeps the contract" with_gcc

operators() {
	g++ -O0 -fno-builtin -I. "$tests/cxx/operators.cc" gcc.o -o program
	ASHLAR_LIMIT=64M ./program
	g++ -static "$tests/vendoring/catch-all.cc" gcc.o -o program
	has_malloc ashlar ./program
}
check "it replaces new, which throws even in a bare static program" operators

names() {
	equal "$(nm -g --defined-only --just-symbols gcc.o | grep -v ^ashlar_ |
		grep -vxFf <(cut -d' ' -f2 "$tests/install/exports"))" ''
}
check "it defines no name that could meet one of the program's" names

stacks() {
	cc main.c gcc.o -o program
	ASHLAR_STATS=stats ASHLAR_STACKS=512K ./program
	DEBUGINFOD_URLS='' "$O/ashlar" stat --folded stats | grep -E 'main;take [0-9]+$'
}
check "sampled stacks end in the program, with no frame of Ashlar's" stacks

little_stack() {
	cc -O1 -fno-builtin -fno-plt -pthread -Wl,-z,lazy "$tests/process/stack-use.c" gcc.o -o program
	[ "$(./program)" -lt 1536 ]
}
check "no call takes 1.5 KiB of stack" little_stack

with_clang() {
	silently clang-19 -O1 -flto "${strict[@]}" -DASHLAR_NO_STATS -c ashlar.c -o clang.o
	silently clang++-19 -O1 -flto -fuse-ld=lld -static "$tests/vendoring/catch-all.cc" \
		clang.o -o program
	has_malloc ashlar ./program
	ASHLAR_STATS=none ./program
	[ ! -e none ]
}
check "with clang and LTO new still throws; ASHLAR_NO_STATS leaves statistics out" with_clang

on_musl() {
	silently musl-gcc -std=c99 "${strict[@]}" -c ashlar.c -o musl.o
	contract_with musl-gcc -static musl.o
	keeps_contract calls
	musl-gcc main.c musl.o -o program
	has_malloc ashlar ./program
}
check "on musl it keeps the contract too" on_musl

wrong_compiler() {
	fails c++ -fsyntax-only ashlar.c 2>errors
	equal "$(grep -c 'error:' errors)" 1
	grep 'put -x c before it' errors
}
check "a C++ compiler says what to do" wrong_compiler

# Two new sources, whose own names clash in every way that C allows.
clashes() {
	local file

	for file in one two; do
		cat >"$release/userspace-shim/shim/home/$file.c" <<-END
			#include <ashlar/types.h>
			#define LETTERS sizeof("$file count")
			enum {
			$(printf '\t')FIRST
			};
			struct count {
			$(printf '\t')int count;
			};
			static struct count count = { .count = FIRST + LETTERS };
			void (*hook_$file)(void);
			ASHLAR_API int ashlar_$file(void)
			{
			$(printf '\t')return ++count.count;
			}
		END
	done
	echo 'core userspace-shim/shim/home/[ot][nw][eo].c' >"$release/userspace-shim/lib/sources.list"
	mkdir small
	ln -s "$(command -v busybox)" small/awk
	PATH=$PWD/small:$PATH "$release/scripts/amalgamation/generate" more
	cc -x c - more/ashlar.c -o program <<-END
		int ashlar_one(void), ashlar_two(void);
		int hook_one = 22;
		int main(void) { return ashlar_one() + ashlar_two() != hook_one; }
	END
	./program
}
check "new sources are found, and may reuse names, with BusyBox's awk too" clashes
