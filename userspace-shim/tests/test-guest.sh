#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: g++
# What Ashlar takes from the process that it is in: stack, descriptor 2, memory
# after an unload, and libc's functions. And how ASHLAR_LIMIT shows itself there.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$top/userspace-shim/tests/process
cd "$tmp" || exit

imports_are_listed() {
	nm -Du --just-symbols --without-symbol-versions "$O"/libashlar-{malloc,gcc}.so |
		grep -v -e : -e '^$' | sed 's/^__\(.*\)_chk$/\1/' | sort -u >imported
	grep -x memset imported
	equal "$(grep -vxFf "$sources/../install/imports" imported)" ''
}
check "the preloaded libraries import only the listed names" imports_are_listed

# takes_little_stack COMMAND...
takes_little_stack() {
	local bytes

	bytes=$("$@")
	echo "$bytes bytes"
	((bytes > 0 && bytes < ${most:-1536}))
}

gcc -O1 -fno-builtin -fno-plt -c "$sources/stack-use.c" || exit
gcc stack-use.o -pthread -o stack-use || exit
gcc stack-use.o -pthread -Wl,-z,lazy "$O/libashlar-malloc.a" -o stack-use-archive || exit
name='no call takes 1.5 KiB of stack'
check "$name: glibc's malloc" takes_little_stack ./stack-use
check "$name: ashlar run" takes_little_stack "$O/ashlar" run ./stack-use
check "$name: the archive" takes_little_stack ./stack-use-archive
check "$name: at ASHLAR_LIMIT" takes_little_stack env ASHLAR_LIMIT=32M ./stack-use-archive

# Lazy binding would add what this processor's registers take.
most=3072 check "sampling stacks takes under 3 KiB" takes_little_stack \
	"$O/ashlar" run LD_BIND_NOW=1 ASHLAR_STATS="$tmp/samples" ASHLAR_STACKS=512K ./stack-use

# reloads FLAG...: they say what the plugin allocates with.
reloads() {
	gcc -DPLUGIN -I"$top/module/include" -fno-builtin -fPIC -shared "$sources/reload.c" \
		"$@" -o plugin.so
	bounded ./reload ./plugin.so
}

gcc -pthread "$sources/reload.c" -o reload || exit
name='a plugin that is unloaded leaves only its live blocks'
MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=4096 check "$name: glibc's malloc" reloads -DWITH_LIBC
check "$name: libashlar.a" reloads "$O/libashlar.a"

gcc -fno-builtin "$sources/daemon.c" -o daemon || exit

limit_is_explained_once() {
	equal "$("$O/ashlar" run ASHLAR_LIMIT=16M ./daemon 2>&1)" "$limit_message"
	equal "$("$O/ashlar" run ASHLAR_LIMIT=2G ./daemon 2>&1)" ''
	equal "$(limited -v 500000 "$O/ashlar" run ASHLAR_LIMIT=2G ./daemon 2>&1)" ''
}
check "ASHLAR_LIMIT says once that it has refused, and only if it has" limit_is_explained_once

# data_stays_clean COMMAND...
data_stays_clean() {
	"$@" ./daemon data
	equal "$(cat data)" ''
	"$@" ./daemon data 2>&-
	equal "$(cat data)" ''
}
name="no warning lands in a daemon's file on descriptor 2"
check "$name: glibc's malloc" data_stays_clean env
check "$name: ASHLAR_LIMIT" data_stays_clean "$O/ashlar" run ASHLAR_LIMIT=16M

# The daemon's child finds the directory for its statistics gone.
lost_statistics() {
	local run=("$O/ashlar" run ASHLAR_STATS="$tmp/parent/stats" MOVE="$tmp/parent")

	mkdir parent
	"${run[@]}" ./daemon 2>stderr
	grep '^ashlar: ASHLAR_STATS' stderr
	rm -r parent moved
	mkdir parent
	"${run[@]}" ./daemon data
	equal "$(cat data)" ''
}
check "$name: ASHLAR_STATS" lost_statistics

# Templates fill the heap of gcc's collector, and hardly call malloc.
limit_counts_the_collector() {
	local compile=(g++ -fsyntax-only -ftemplate-depth=2000 heavy.cc)

	cat >heavy.cc <<-END
		template <int a, int b> struct tree : tree<a - 1, 2 * b>, tree<a - 1, 2 * b + 1> {};
		template <int b> struct tree<0, b> {};
		tree<11, 1> forest;
	END
	silently "$O/ashlar" run ASHLAR_LIMIT=500M "${compile[@]}"
	silently "$O/ashlar" run --malloc-only ASHLAR_LIMIT=12M "${compile[@]}"
	fails "$O/ashlar" run ASHLAR_LIMIT=12M "${compile[@]}" 2>stderr
	equal "$(grep -cxF "$limit_message" stderr)" 1
}
check "ASHLAR_LIMIT counts the heap of gcc's collector" limit_counts_the_collector
