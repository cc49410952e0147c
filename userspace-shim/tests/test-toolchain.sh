#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: musl-tools clang-19 lld-19 llvm-19 libclang-rt-19-dev cmake ninja-build
# Needs: libllvmlibc-22-dev qemu-user
# make toolchain, with LLVM's real configuration and a small tree in its place.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sysroot=$(scripts/toolchain/sysroot) || exit
strings=$(scripts/toolchain/strings) || exit
variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
archive=$O/variants/musl/libashlar-malloc.a
prefix="$tmp/tool chain"
cache=$tmp/cache/ashlar
export XDG_CACHE_HOME=$tmp/cache LLVM_SOURCE=$tmp/source
unset LLVM_TARGETS JOBS PREFIX STRINGS

mkdir -p "$cache/musl-compression" "$LLVM_SOURCE"/{clang,llvm/lib/Target/{X86,ARM}} "$tmp/bin"
touch "$cache/musl-compression/.complete" "$LLVM_SOURCE/clang/CMakeLists.txt"
ln -s "$sysroot" "${strings%/*}" "$cache"
cp userspace-shim/tests/toolchain/* "$LLVM_SOURCE/llvm"

toolchain() {
	scripts/toolchain/build "$prefix" "$@" >"$tmp/out" 2>&1
}

# says PATTERN...: the last run's output has each.
says() {
	local pattern

	cat "$tmp/out"
	for pattern; do
		grep -qE -- "$pattern" "$tmp/out"
	done
}

# mock PROGRAM SCRIPT: for those who put $tmp/bin in their PATH.
mock() {
	printf '#!/bin/sh\n%s\n' "$2" >"$tmp/bin/$1"
	chmod +x "$tmp/bin/$1"
}

bad_options() {
	local setting

	for setting in LLVM_TARGETS='X86 Z80' JOBS=many STRINGS=glibc LLVM_SOURCE="$tmp/bin"; do
		fails make -s O="$tmp/o" toolchain "$setting" >"$tmp/out" 2>&1
		says "${setting%%=*}: "
	done
	LLVM_SOURCE='' LLVM_TARGETS=x86-64 fails toolchain
	says "no target is called 'x86-64'; there are: AArch64 .* X86"
	equal "$(find "$tmp/o" "$cache" -name 'toolchain-*' -o -name '*.o')" ''
}
check "a bad option is refused before anything is built" bad_options

cost() {
	LLVM_TARGETS=$1 scripts/toolchain/build --cost "$prefix"
}

one_spelling() {
	cost '' | grep 'CPU hours'
	equal "$(cost $'x86, arm;X86\r')" "$(cost 'ARM X86')"
	fails equal "$(cost X86)" "$(cost 'ARM X86')"
}
check "targets in any order or case share one build" one_spelling

full_disk() {
	mock df 'echo 0'
	touch "$LLVM_SOURCE/llvm/broken"
	PATH=$tmp/bin:$PATH fails toolchain
	rm "$LLVM_SOURCE/llvm/broken" "$tmp/bin/df"
	says 'a probe has failed' 'configuring LLVM failed: the disk .* is full. Run'
}
check "a full disk is named as the cause of a failure" full_disk

# The build waits at the gate, and has let go of it once it has ended.
interrupt() {
	local gate pid status=0

	gate=$(echo "$cache"/toolchain-????????)/gate
	mkfifo "$gate"
	scripts/toolchain/build "$prefix" >"$tmp/out" 2>&1 &
	pid=$!
	# shellcheck disable=SC2016 # The child shell expands these.
	timeout 300 sh -c 'exec 3>"$0"; kill "$1"; while echo; do sleep 0.1; done >&3' \
		"$gate" $pid || status=$?
	rm "$gate"
	fails equal $status 124
	fails wait $pid
	says 'interrupted. Run the same command again'
}
check "the next run gets past that, and a signal stops it at once" interrupt

# has WHOSE STATUS_OF_CHECK
has() {
	local program status

	for program in "$prefix"/bin/{clang,lld}; do
		equal "$(ASHLAR_LIMIT=16M "$program")" "$1 8"
		status=0
		"$O/ashlar" check "$program" || status=$?
		equal $status "$2"
		fails grep INTERP <(readelf -l "$program")
	done
}

# Ashlar is built for musl already.
with_make() {
	mkdir -p "$tmp/o/musl"
	cp "$archive" "$tmp/o/musl"
	make -s O="$tmp/o" MAKE=true toolchain "$@" >"$tmp/out" 2>&1
}

goes_on() {
	with_make prefix="$prefix" JOBS=1
	head -n 1 "$tmp/out" | grep '^This installs'
	says '\[[0-9]/[0-9], .*program.cc' "Installed $prefix/bin/clang"
	fails grep -E 'Configuring|tablegen.cc' "$tmp/out"
	has ashlar 0
}
check "the next run goes on, to static programs on Ashlar with 8 MiB stacks" goes_on

steps() {
	sed -n 's/^\[[0-9].*s\] //p' "$tmp/out" | sort | xargs
}

only_relinks() {
	local links='Linking CXX executable clang Linking CXX executable lld'

	with_make
	says 'compiled already'
	equal "$(steps)" ''
	prefix=$tmp/o/toolchain has ashlar 0
	toolchain
	equal "$(steps)" "$links"
	has libc 1
	cp "$archive" "$tmp/changed.a"
	toolchain "$tmp/changed.a"
	has ashlar 0
	ar ds "$tmp/changed.a" new.o
	toolchain "$tmp/changed.a"
	equal "$(steps)" "$links"
}
check "another allocator costs only the links, and the same one nothing" only_relinks

# whose_memcpy PROGRAM
whose_memcpy() {
	nm "$1" >"$tmp/symbols"
	if grep -q 'llvm_libc.*memcpy' "$tmp/symbols"; then echo llvm; else echo musl; fi
}

string_functions() {
	equal "$(whose_memcpy "$prefix/bin/clang") $(whose_memcpy "$prefix/bin/lld")" 'llvm llvm'
	STRINGS=Musl toolchain "$archive"
	equal "$(whose_memcpy "$prefix/bin/clang")" musl
}
check "the programs get LLVM's string functions, unless STRINGS says otherwise" string_functions

# The manual's recipe, on a processor with nothing that the first x86-64 lacked.
strings_recipe() {
	musl-gcc -O2 -fno-builtin -c userspace-shim/tests/toolchain/strings.c -o "$tmp/main.o"
	cd "$tmp"
	musl-gcc -static main.o -o plain
	musl-gcc -static main.o "$strings" -Wl,-u,ashlar_as_malloc "$archive" -o fast
	equal "$(whose_memcpy plain) $(whose_memcpy fast)" 'musl llvm'
	"$O/ashlar" check fast
	./plain >expected
	qemu-x86_64 -cpu qemu64,-pni,-cx16,-lahf-lm,-svm ./fast | diff expected -
}
check "those functions give musl's results in any static program, on any x86-64" strings_recipe

# apt GET: an apt-get whose "source" does this.
apt() {
	mock apt-get "case \$* in
		indextargets*) echo file:/nowhere bookworm ;;
		*--download-only*) $1 ;;
	esac"
	PATH=$tmp/bin:$PATH scripts/toolchain/source little >"$tmp/out" 2>&1
}

downloads() {
	fails apt 'exit 100'
	says 'could not be downloaded. Run'
	fails apt 'echo cut short >little.orig.tar.gz'
	says 'could not be unpacked. Run'
	apt "tar -czf little.orig.tar.gz -C $tmp source"
	[ -f "$cache/source-little/clang/CMakeLists.txt" ]
	apt 'exit 100'
}
check "a failed download says so, and is tried again until it works" downloads

failure_in_cache() {
	# shellcheck disable=SC2016 # The child shell expands these.
	local script='. scripts/cache.sh; fill() { $STEP; true; }; x=$(cached x fill); echo went on'

	STEP=false fails bash -ec "$script" >"$tmp/out" 2>&1
	says "preparing $cache/x failed. Run"
	fails grep 'went on' "$tmp/out"
	STEP=true bash -ec "$script"
}
check "any failure while filling the cache stops the caller, with a message" failure_in_cache
