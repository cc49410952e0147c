#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Ashlar inside a CMake or a Meson project, fetched from a git URL.
# Needs: cmake meson ninja-build git clang-19 libclang-rt-19-dev llvm-19 g++
# shellcheck source=userspace-shim/tests/vendoring/lib.sh
. "$(dirname "$0")/vendoring/lib.sh"

url=$(repository)

# The stock runtime writes no profile for a program that is killed.
programs_work() {
	local program

	for program in "$1"/api*; do
		[ -d "$program" ] || has_malloc libc "$program"
	done
	for program in "$1"/malloc-*; do
		[ -d "$program" ] || has_malloc ashlar "$program"
	done
	LLVM_PROFILE_FILE=killed-%m.profraw fails "$1/killed"
	llvm-profdata-19 show --function=main killed-*.profraw | grep 'Function count: 1'
}

with_cmake() {
	cmake -G Ninja -S "$tests/vendoring/cmake" -B 'a build' -DURL="$url" \
		-DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_FLAGS='-Wall -Wextra -Werror' \
		-DASHLAR_NO_STATS=ON -Werror=dev -Werror=deprecated
	ninja -C 'a build'
	programs_work 'a build'
	ninja -C 'a build' | grep 'no work to do'
}
scenario "FetchContent gives the targets of find_package" with_cmake

with_meson() {
	mkdir subprojects
	cp "$tests"/{vendoring/meson/meson.build,install/{api,only-libc,pkg-config/killed}.c} .
	cat >subprojects/ashlar.wrap <<-END
		[wrap-git]
		url = $url
		revision = main
		[provide]
		dependency_names = ashlar, ashlar-malloc, ashlar-profile
	END
	CC=clang-19 CFLAGS=-DASHLAR_NO_STATS meson setup \
		--fatal-meson-warnings --wrap-mode=forcefallback 'a build'
	ninja -C 'a build'
	programs_work 'a build'
}
scenario "a Meson wrap gives the dependencies of pkg-config" with_meson
