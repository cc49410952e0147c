#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Real programs do the same on Ashlar as on the system's malloc.
# Needs: clang-19 g++ lld-19 llvm-19-dev googletest python3 perl git
# shellcheck disable=SC2016 # Perl expands what is in single quotes.
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

gtest=/usr/src/googletest/googletest
source=(-I"$gtest" -I"$gtest/include" -c "$gtest/src/gtest-port.cc")

# on_ashlar PROGRAM COMMAND...: runs COMMAND, then asks the loader's log whether
# the process named PROGRAM got its malloc from Ashlar, and from nowhere else.
on_ashlar() {
	rm -f "$tmp"/bindings.*
	"$O/ashlar" run -- LD_DEBUG=bindings LD_DEBUG_OUTPUT="$tmp/bindings" "${@:2}"
	grep -h "normal symbol .malloc'" "$tmp"/bindings.* >"$tmp/mallocs"
	grep -q "binding file [^ ]*$1.* to .*libashlar-malloc.so" "$tmp/mallocs"
	fails grep ' to [^ ]*/libc\.so' "$tmp/mallocs"
}

same_output() {
	"${@:2}" -o "$tmp/expected"
	on_ashlar "$@" -o "$tmp/actual"
	[ -s "$tmp/actual" ]
	cmp "$tmp/expected" "$tmp/actual"
}
check "clang++ writes the same object on Ashlar" \
	same_output libLLVM clang++-19 -O2 -g "${source[@]}"
check "g++ writes the same object on Ashlar" \
	same_output cc1plus g++ -O2 "${source[@]}"
check "ld.lld writes the same library on Ashlar, with threads" \
	same_output libLLVM ld.lld-19 --threads=4 -shared --gc-sections \
	--noinhibit-exec --no-warnings -z notext --whole-archive \
	/usr/lib/llvm-19/lib/libLLVM[A-C]*.a

same_stdout() {
	"${@:2}" >"$tmp/expected"
	on_ashlar "$@" >"$tmp/actual"
	[ -s "$tmp/actual" ]
	cmp "$tmp/expected" "$tmp/actual"
}
check "python3 runs on Ashlar, with threads and fork" \
	same_stdout python3 env PYTHONMALLOC=malloc /usr/bin/python3 -c '
import concurrent.futures as futures, json, zlib
def work(n):
    table = {str(i): list(range(i % 50)) for i in range(2000 * n)}
    return zlib.crc32(zlib.compress(json.dumps(table).encode(), 1))
for pool in futures.ThreadPoolExecutor, futures.ProcessPoolExecutor:
    with pool(3) as workers:
        print(list(workers.map(work, range(1, 6))))'
check "perl runs on Ashlar" same_stdout perl perl -e '
	my %table = map { $_ => "x" x ($_ % 300) } 1 .. 100000;
	delete $table{$_ * 3} for 1 .. 30000;
	my $all;
	$all .= $_ . $table{$_} for sort keys %table;
	print length($all), " ", unpack("%32C*", $all), "\n"'

git_round_trip() {
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
	cp -r "$gtest" "$tmp/repo"
	cd "$tmp/repo"
	on_ashlar git sh -ec 'git init -q && git add . &&
		git -c user.name=test -c user.email=test@example.invalid commit -qm all &&
		git -c pack.threads=4 gc -q && git clone -q --no-local . ../clone'
	git fsck --strict
	diff -r --exclude=.git "$gtest" "$tmp/clone"
}
check "git commits, packs and clones on Ashlar" git_round_trip
