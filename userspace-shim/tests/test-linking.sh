#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: cmake pkgconf rustc clang-19 lld-19 llvm-19 libclang-rt-19-dev
# Build systems that move link flags about still get Ashlar, or say that they did not.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$top/userspace-shim/tests/install
prefix="$tmp/a prefix"
make -s O="$O" install prefix="$prefix" DESTDIR= || exit
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
cd "$tmp" || exit

has_ashlar() {
	equal "$(ASHLAR_LIMIT=16M limited_output "$1")" ashlar
	"$O/ashlar" check "$1"
}

cmake_builds() {
	cmake -S "$sources/pkg-config" -B cmake -DCMAKE_PREFIX_PATH="$prefix" \
		-DCMAKE_C_COMPILER=clang-19
	cmake --build cmake
}
check "a CMake project that uses pkg_check_modules() builds" cmake_builds
for program in {target,paths,names,archive}-{bfd,gold,lld}; do
	check "it has Ashlar though only libc allocates: $program" has_ashlar "cmake/$program"
done

# The stock runtime writes nothing for a program that is killed.
keeps_profile() {
	LLVM_PROFILE_FILE=$1-%m.profraw fails "cmake/$1"
	llvm-profdata-19 show --function=main "$1"-*.profraw | grep 'Function count: 1'
}
check "Ashlar::profile links the whole library" keeps_profile profile-package
check "so does pkg-config's ashlar-profile" keeps_profile profile-pkg-config

# with_rustc FLAG...
with_rustc() {
	/usr/bin/rustc "${@/#/-Clink-arg=}" "$sources/only-libc.rs" -o program
}

rust_with_package() {
	local flags

	eval "flags=($(pkg-config --libs "$1"))"
	with_rustc "${flags[@]}"
}

after_libc() {
	rust_with_package ashlar-malloc-static
	has_ashlar ./program
	with_rustc -Wl,-u,ashlar_as_malloc "$prefix/lib/libashlar-malloc.a" -lc
	has_ashlar ./program
}
check "rustc, whose link-args follow libc, gets the archive" after_libc

shared_after_libc() {
	rust_with_package ashlar-malloc
	./program 2>stderr
	grep 'libc comes before libashlar-malloc.so.*ashlar-malloc-static' stderr
	fails "$O/ashlar" check program
	equal "$(ASHLAR_LIMIT=16M limited_output "$O/ashlar" run ./program)" ashlar
}
check "the shared library cannot work there, and says so" shared_after_libc
