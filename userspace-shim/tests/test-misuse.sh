#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: g++
# The mistakes on which the default build stops.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"
src=userspace-shim/tests/misuse
# shellcheck source=userspace-shim/tests/misuse/lib.sh
. $src/lib.sh

build_alone "$O"/libashlar-malloc.{a,so}
read -ra ldflags <<<"${LDFLAGS:-}"
compile shared gcc $src/mistakes.c -L"$O" -Wl,-rpath,"$O" -lashlar-malloc "${ldflags[@]}"
compile static gcc $src/mistakes.c "$O/libashlar-malloc.a" "${ldflags[@]}"
compile delete g++ $src/delete.cpp -L"$O" -Wl,-rpath,"$O" -lashlar-malloc "${ldflags[@]}"

twice='double free'
unknown='double free, or pointer that was never allocated'
misaligned='misaligned pointer'
overwritten='free-list link overwritten after free'
again='double_free double_free_after_one double_free_in_other_thread
	double_free_of_other_thread realloc_after_free'

for program in shared static; do
	check "$program: correct use goes on" "$tmp/$program" none 100
	check "$program: double free" stops "$twice" "$again" "$small"
	check "$program: double free, long after" \
		stops "$twice" double_free_after_many '1 200 4096'
	check "$program: double free of a large or vmalloc block" \
		stops "$unknown" "$again" "$large $huge"
	check "$program: double free after the slab has gone" \
		stops "$unknown" double_free_after_trim '4096 32768'
	check "$program: misaligned pointer" \
		stops "$misaligned" 'misaligned interior' "24 4096 $large"
	check "$program: misaligned pointer to a vmalloc block" \
		stops "$unknown" 'misaligned interior' $huge
	check "$program: link overwritten" stops "$overwritten" \
		'link_overwritten seal_overwritten link_overwritten_then_trim' "$small"
	check "$program: link overwritten after a free by another thread" \
		stops "$overwritten" remote_link_overwritten '1 200 4096'
	check "$program: links are encoded" "$tmp/$program" link_in_clear 64
done

check "cache: double free" \
	stops "$twice" 'cache_double_free constructed_double_free' "$small 100000"
check "cache: misaligned pointer" stops "$misaligned" cache_misaligned "$small"
check "cache: link overwritten" stops "$overwritten" cache_link_overwritten "$small"
check "cache: a block that is not its own" \
	stops 'object freed to the wrong cache' wrong_cache "64 $large $huge"
check "cache: realloc" stops "realloc of a cache's object" cache_realloc 64

program=delete
check "delete twice" stops "$twice" 'object aligned array' 100
check "delete a large array twice" stops "$unknown" array "$large $huge"
check "delete inside an array" stops "$misaligned" interior "100 $large"
