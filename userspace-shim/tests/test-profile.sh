#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# libashlar-profile.a, with real processes, real SIGKILL and LLVM's own tools.
# Needs: clang-19 lld-19 llvm-19 libclang-rt-19-dev
# shellcheck source=userspace-shim/tests/profile/lib.sh
. "$(dirname "$0")/profile/lib.sh"

# Without PIE, because LLVM's merge takes call targets by their address.
build_programs() {
	local kind

	mkdir "$bin"
	for kind in ir cov byte; do
		cc $kind $kind.o -c "$src/program.c"
		cc $kind $kind-stock -no-pie "$bin/$kind.o"
		cc $kind $kind-bfd -no-pie "$bin/$kind.o" "${ashlar[@]}"
		cc $kind $kind-lld -no-pie -fuse-ld="lld-$llvm" "$bin/$kind.o" "${ashlar[@]}"
	done
	cc ir library.o -c "$src/library.c"
	cc ir library.so -shared "$bin/library.o" "${ashlar[@]}"
	cp "$bin/library.so" "$bin/twin.so"
	cc ir linked "$bin/ir.o" -Wl,--no-as-needed "$bin/library.so" "${ashlar[@]}"
	"clang-$llvm" -D_GNU_SOURCE -c -o "$bin/faults.o" "$src/faults.c"
	cc ir faulty -no-pie "$bin/ir.o" "$bin/faults.o" "${ashlar[@]}" \
		-Wl,--wrap=pwrite,--wrap=ftruncate,--wrap=getpagesize \
		-Wl,--wrap=__llvm_profile_get_version
}

live_and_killed() {
	start "$1" work 1000 pause work 234 kill
	equal "$(hits ./*.profraw)" 1000
	finish "$pid" "$resume" 137
	equal "$(hits ./*.profraw)" 1234
	equal "$(files)" 'p.ashlar-1.profraw p.profraw'
}

# same_as_stock KIND LINKER PATTERN VERB...: after each of two runs.
same_as_stock() {
	local file side

	for _ in 1 2; do
		for side in stock "$2"; do
			mkdir -p "$side"
			(cd "$side" && LLVM_PROFILE_FILE=$3 "$bin/$1-$side" "${@:4}") 2>"$side.err"
			for file in "$side"/*; do
				[ ! -s "$file" ] || show "$file"
			done >"$side.txt"
		done
		grep -q 'hit:' stock.txt
		diff -u stock.txt "$2.txt"
		diff -u stock.err "$2.err"
	done
}

values_are_kept() {
	run ir-lld work 500
	show p.profraw | grep -E 'hit, +500 '
	"llvm-profdata-$llvm" merge -o p.profdata p.profraw
	"clang-$llvm" -O1 -fPIC -fprofile-use=p.profdata -Werror -S -emit-llvm -o - \
		"$src/program.c" | grep '"function_entry_count", i64 500}'
}

killed_profile_optimises() {
	killed ir-bfd work 500
	"llvm-profdata-$llvm" merge -o p.profdata ./*.profraw
	"clang-$llvm" -O1 -fPIC -fprofile-use=p.profdata -Werror -S -emit-llvm -o - \
		"$src/program.c" | grep '"function_entry_count", i64 500}'
}

# coverage PROGRAM: the report on decide(), with its MC/DC table.
coverage() {
	"llvm-profdata-$llvm" merge -o p.profdata ./*.profraw
	"llvm-cov-$llvm" show --show-mcdc --name-regex='^decide$' -instr-profile=p.profdata "$bin/$1"
	rm ./*.profraw
}

coverage_after_kill() {
	run "$1-stock" work 40
	coverage "$1-stock" >stock.txt
	grep "$2" stock.txt
	export LLVM_PROFILE_FILE=%m.profraw
	for count in 1 37 1 1; do
		killed "$1-lld" work $count
	done
	coverage "$1-lld" >killed.txt
	grep "$2" killed.txt
	killed "$1-bfd" work 40
	coverage "$1-bfd" | diff -u stock.txt -
}

names() {
	LLVM_PROFILE_FILE=a/b/%p.profraw sh -c 'echo $$ >pid; exec "$0" work 7 kill' "$bin/ir-bfd" || true
	equal "$(hits "a/b/$(cat pid).profraw")" 7
	unset LLVM_PROFILE_FILE
	killed cov-bfd work 8
	equal "$(hits default.*profraw)" 8
	killed ir-bfd work 9
	equal "$(hits default_*.profraw)" 9
}

runs_add_up() {
	local size

	export LLVM_PROFILE_FILE=%m.profraw
	run ir-bfd work 1
	killed ir-bfd work 10
	killed ir-bfd work 100
	size=$(stat -c %s ./*.profraw)
	killed ir-bfd work 1000
	killed ir-bfd work 5 reset work 10000
	equal "$(hits ./*.profraw)" 11111
	equal "$(stat -c %s ./*.profraw)" "$size"
	run ir-bfd work 100000
	equal "$(hits ./*.profraw)" 111111
	equal "$(show ./*.profraw | grep -c '^  hit:')" 1
}

a_new_run_starts_afresh() {
	killed ir-bfd fork 5 kill
	run ir-bfd work 3
	equal "$(files)" p.profraw
	equal "$(hits p.profraw)" 3
}

name_is_taken() {
	local first first_resume main

	export LLVM_PROFILE_FILE=%m.profraw
	start ir-bfd work 1 daemon pause work 10
	first=$pid first_resume=$resume main=$(files)
	start ir-bfd work 100 pause work 1000
	equal "$(files)" "${main%.profraw}.ashlar-1.profraw $main"
	equal "$(hits "$main")" 1
	run ir-bfd work 10000
	equal "$(hits "$main")" 10001
	finish "$first" "$first_resume"
	run ir-bfd work 100000
	equal "$(hits ./*.profraw)" 110111
	finish "$pid" "$resume"
	equal "$(files)" "$main"
	equal "$(hits "$main")" 111111
}

# emptied_by_another PATTERN
emptied_by_another() {
	export LLVM_PROFILE_FILE=$1
	start cov-bfd work 1 pause work 10
	killed cov-stock
	run cov-stock work 100
	equal "$(hits ./*.profraw)" 101
	finish "$pid" "$resume"
	equal "$(files)" "${1:-default.profraw}"
	equal "$(hits ./*.profraw)" 111
}

# The first process keeps a name without %m from being started afresh.
many_at_once() {
	export LLVM_PROFILE_FILE=$1
	start ir-lld pause
	seq 40 | xargs -P 8 -I{} "$bin/ir-lld" work 100000 &
	for _ in {1..20}; do
		killed ir-lld work 100000
	done
	wait $!
	equal "$(hits ./*.profraw)" 6000000
	finish "$pid" "$resume"
	equal "$(files | wc -w)" 1
	equal "$(hits ./*.profraw)" 6000000
}

forks() {
	export LLVM_PROFILE_FILE=$1
	run ir-bfd work 7 fork 2000000 "$2"
	[[ $1 == *%3m* ]] || equal "$(files | wc -w)" 1
	equal "$(hits ./*.profraw)" 8000007
	rm ./*.profraw
	killed ir-bfd work 7 fork 2000000 "$2"
	# On one CPU, sharing the parent's pages would add up too.
	[ "$2" = exit ] || compgen -G './*.ashlar-1.profraw'
	equal "$(hits ./*.profraw)" 8000007
}

threads() {
	killed ir-bfd threads 1000
	equal "$(hits ./*.profraw)" 4000
}

shared_library() {
	export LLVM_PROFILE_FILE=$1
	killed linked work 5 library 60 fork 1 exit library 6
	equal "$(files | wc -w)" 2
	equal "$(hits ./*.profraw) $(calls library_hit ./*.profraw)" '9 66'
	rm ./*.profraw
	run linked work 5 library 60
	equal "$(files | wc -w)" "$2"
	equal "$(hits ./*.profraw) $(calls library_hit ./*.profraw)" '5 60'
	for file in ./*.profraw; do
		show "$file"
	done | grep -E 'library_hit, +60 '
}

plugins() {
	local verbs=(work 3 dlopen 0 "$bin/library.so" 1 dlopen 1 "$bin/twin.so" 10
		dlclose 0 dlopen 0 "$bin/library.so" 100 dlclose 1 dlclose 0
		fork 0 exit dlopen 0 "$bin/library.so" 1000)

	export LLVM_PROFILE_FILE=$1
	killed ir-bfd "${verbs[@]}"
	equal "$(hits ./*.profraw) $(calls library_hit ./*.profraw)" '3 1111'
	rm ./*.profraw
	run ir-bfd "${verbs[@]}"
	equal "$(hits ./*.profraw) $(calls library_hit ./*.profraw)" '3 1111'
}

dump_beside_a_live_process() {
	export LLVM_PROFILE_FILE=%m.profraw
	start ir-bfd work 1 pause work 10 kill
	killed ir-bfd work 100 dump work 5 reset work 1000
	finish "$pid" "$resume" 137
	equal "$(hits ./*.profraw)" 1111
}

file_is_removed() {
	start ir-bfd work 1 pause work 10
	rm p.profraw
	finish "$pid" "$resume"
	equal "$(hits p.profraw)" 11
}

# Before it has counted, the process adds 0; once it has, all of its count.
killed_at_every_step() {
	local step=0 status=137 counted=0 total

	export LLVM_PROFILE_FILE=%m.profraw
	while [ $status = 137 ]; do
		rm -f ./*.profraw
		run faulty work 1
		status=0
		DIE_AT=$((++step)) "$bin/faulty" work 10 || status=$?
		total=$(hits ./*.profraw)
		[ "$total" != 11 ] || counted=10
		equal "$total" $((1 + counted))
		run faulty work 100
		equal "$(hits ./*.profraw)" $((101 + counted))
	done
	equal "$status $counted" '0 10'
	[ $step -gt 10 ]
}

# linked_as KIND ARGUMENT...
linked_as() {
	cc "$1" special "${@:2}"
	killed special work 77
	equal "$(hits ./*.profraw)" 77
	run special work 78
	equal "$(hits p.profraw)" 78
}

uninstrumented() {
	echo 'int main(void) { return 0; }' | "clang-$llvm" -xc - -xnone -o "$bin/plain" "${ashlar[@]}"
	run plain
	equal "$(files)" ''
}

misaligned() {
	cc ir special "$bin/ir.o" "${ashlar[@]}" "$bin/library.o" "$@"
	steps_aside 'not page-aligned' "$bin/special" work 5 library 6
	equal "$(hits p.profraw) $(calls library_hit p.profraw)" '5 6'
}

larger_pages() {
	start faulty work 1 pause work 10
	PAGE_SIZE=$((1 << 30)) steps_aside 'not page-aligned' "$bin/faulty" work 100
	finish "$pid" "$resume"
	equal "$(hits p.profraw)" 111
}

unknown_version() {
	RAW_VERSION=99 steps_aside 'unknown raw profile version 99' "$bin/faulty" work 5
	equal "$(hits p.profraw)" 5
}

cannot_be_mapped() {
	LLVM_PROFILE_FILE=/dev/null steps_aside 'not a file that can be mapped' "$bin/ir-bfd" work 5
}

# There is room for a packed profile, but not for a paged one or a copy.
no_room() {
	export LLVM_PROFILE_FILE=%m.profraw
	ulimit -f 7
	steps_aside 'File too large' "$bin/ir-bfd" work 5
	steps_aside 'File too large' "$bin/ir-bfd" work 60
	equal "$(hits ./*.profraw)" 65
}

foreign_file() {
	local main

	export LLVM_PROFILE_FILE=%m.profraw
	run ir-bfd
	main=$(files)
	truncate -s -8 "$main"
	cp "$main" before
	steps_aside 'in a sibling file' "$bin/ir-bfd" work 5
	cmp before "$main"
	equal "$(hits ./*.ashlar-1.profraw)" 5
}

any_damage_is_survived() {
	export LLVM_PROFILE_FILE=%m.profraw
	start ir-bfd work 9 pause kill
	run ir-bfd work 9
	finish "$pid" "$resume" 137
	gcc -O1 -D_GNU_SOURCE -fsanitize=address,undefined -fno-sanitize-recover=all \
		-o damage "$src/damage.c" "$top/userspace-shim/lib/profile/raw.c"
	cat ./*.profraw | ./damage
}

upstream_continuous_mode() {
	cc cov special -mllvm -runtime-counter-relocation "$src/program.c" "${ashlar[@]}"
	LLVM_PROFILE_FILE=p%c.profraw steps_aside 'continuous mode' "$bin/special" work 5 _exit
	equal "$(hits ./*.profraw)" 5
}

beside_the_allocator() {
	linked_as ir "$bin/ir.o" -Wl,--whole-archive "$O/libashlar-malloc.a" \
		"${ashlar[@]}" -lstdc++
	run special fork 5 exit
	equal "$(hits p.profraw)" 20
}

check 'the programs build' build_programs
for program in ir-bfd ir-lld cov-bfd cov-lld; do
	scenario "$program: exact counts while running and after SIGKILL" live_and_killed $program
	for pattern in p.profraw %m.profraw; do
		scenario "$program: $pattern is as the stock runtime leaves it" \
			same_as_stock "${program%-*}" "${program#*-}" $pattern work 1000
	done
done
scenario 'one-byte counters are as the stock runtime leaves them' same_as_stock byte bfd %m.profraw work 9
scenario 'dump and reset work as in the stock runtime' \
	same_as_stock ir bfd %m.profraw work 1 reset work 10 dump work 100 reset work 1000 dump
scenario 'write_file works as in the stock runtime' same_as_stock ir bfd p.profraw work 1 write work 10 _exit
scenario 'set_filename works as in the stock runtime' same_as_stock ir bfd p.profraw work 1 name q%m.profraw work 10
scenario 'value profiles are kept, and -fprofile-use accepts the file' values_are_kept
scenario '-fprofile-use accepts a killed profile' killed_profile_optimises
scenario 'llvm-cov shows lines and MC/DC after SIGKILL' coverage_after_kill cov 'MC/DC Coverage for Decision: 100'
scenario 'llvm-cov shows one-byte coverage after SIGKILL' coverage_after_kill byte '1|.*sum += i'
scenario '%p, new directories and the default names' names
scenario '%m adds up killed and finished runs in a file that stops growing' runs_add_up
scenario 'without %m, a new run drops old counts and siblings' a_new_run_starts_afresh
scenario 'a taken name gives a sibling, merged at exit' name_is_taken
scenario 'a program without the library empties the named file, harmlessly' emptied_by_another p.profraw
scenario 'and so with the default name' emptied_by_another ''
for pattern in p.profraw %m.profraw; do
	scenario "$pattern: 60 overlapping processes lose no count" many_at_once $pattern
	scenario "$pattern: plugins come and go in any order" plugins $pattern
	for ending in exit kill exec; do
		scenario "$pattern: forked children that $ending count exactly" forks $pattern $ending
	done
done
scenario 'forked children count exactly with %p' forks %p.profraw exit
scenario 'forked children count exactly with a pool of files' forks %3m.profraw exit
scenario 'threads count into the file' threads
scenario 'a shared library shares the file' shared_library p.profraw 1
scenario 'with %m a shared library has its own' shared_library %m.profraw 2
scenario 'a dump does not disturb a live process' dump_beside_a_live_process
scenario 'a file that was removed is written again' file_is_removed
scenario 'a kill at any step of a rewrite leaves an exact file' killed_at_every_step
for linker in bfd "lld-$llvm"; do
	scenario "$linker: --gc-sections" linked_as ir "$bin/ir.o" "${ashlar[@]}" -fuse-ld="$linker" -Wl,--gc-sections
	scenario "$linker: the library first" linked_as cov "${ashlar[@]}" "$bin/cov.o" -fuse-ld="$linker"
	scenario "$linker: misaligned counters are written at exit" misaligned -fuse-ld="$linker"
done
scenario 'link-time optimisation' linked_as ir -flto=thin -fuse-ld="lld-$llvm" "$src/program.c" "${ashlar[@]}"
scenario 'a static program' linked_as ir -static "$bin/ir.o" "${ashlar[@]}"
scenario 'a program on libashlar-malloc.a' beside_the_allocator
scenario 'an uninstrumented program is left alone' uninstrumented
scenario 'with larger pages the profile is written at exit' larger_pages
scenario 'an unknown format is left to the stock runtime' unknown_version
scenario 'a device is left to the stock runtime' cannot_be_mapped
scenario 'without room to map, the profile is written at exit' no_room
scenario 'a damaged file is kept, and so is the new profile' foreign_file
scenario 'the parser stays inside any cut or damaged file' any_damage_is_survived
scenario '%c is left to the stock runtime' upstream_continuous_mode
