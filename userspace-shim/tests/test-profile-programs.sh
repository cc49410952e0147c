#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# libashlar-profile.a in programs that give up their rights, take over its
# descriptors or write their own profile, and with a newer clang's file.
# Needs: clang-19 lld-19 llvm-19 libclang-rt-19-dev xxd
# shellcheck source=userspace-shim/tests/profile/lib.sh
. "$(dirname "$0")/profile/lib.sh"

build_programs() {
	mkdir "$bin"
	chmod a+x "$tmp" "$bin"
	cc ir ir.o -c "$src/program.c"
	cc ir program -no-pie "$bin/ir.o" "${ashlar[@]}"
	cc cov cov.o -c "$src/program.c"
	cc cov own.o -c "$src/own-runtime.c"
}

# whole COUNT: the files have that many calls of hit(), as counts and as values.
whole() {
	chmod u+rwx .
	equal "$(hits ./*.profraw)" "$1"
	"llvm-profdata-$llvm" merge --text -o - ./*.profraw | grep -x "hit:$1"
}

# Root can open anything, so the mode stands for what a user would meet.
no_permissions() {
	(umask 0777 && run program work 5 fork 10 exit)
	equal "$(stat -c '%n %a' ./*)" './p.profraw 600'
	whole 45
}

# loses_rights FILES COUNT VERB...
loses_rights() {
	run program "${@:3}"
	whole "$2"
	equal "$(files)" "$1"
}

loses_rights_in_place() {
	run program work 5 lose 555 work 10
	whole 15
	equal "$(files | wc -w)" 1
}

# The counts stay in a sibling that the process can no longer open.
loses_rights_in_a_sibling() {
	export LLVM_PROFILE_FILE=$1
	start program work 1 pause
	run program work 10 lose 555 work 100
	finish "$pid" "$resume"
	whole 111
}

child_without_rights() {
	"$bin/program" work 5 lose 555 fork 10 exit 2>"$tmp/stderr"
	equal "$(grep -c 'written at exit only' "$tmp/stderr")" 3
	whole 45
}

stdio_stays_closed() {
	"$bin/program" work 5 closed <&- >&- 2>&-
	"$bin/program" work 5 write closed <&- >&- 2>&-
	whole 5
}

descriptors_are_reused() {
	run program work 5 write reuse reset work 60
	equal "$(cat own.txt)" xxxxxxxxxxxxx
	whole 65
}

# own_runtime LINKER NAME
own_runtime() {
	cc cov own "-fuse-ld=$1" "$bin/cov.o" "$bin/own.o" "${ashlar[@]}"
	LLVM_PROFILE_FILE=$2 steps_aside __llvm_profile_runtime "$bin/own" work 5
	equal "$(files) $(hits own.profraw)" 'own.profraw 5'
}

own_runtime_after_the_library() {
	cc cov own "${ashlar[@]}" "$bin/cov.o" "$bin/own.o"
	run own work 5
	equal "$(hits ./*.profraw)" 5
}

# rustc puts "-C link-arg" after the runtime.
library_after_the_runtime() {
	local runtime

	runtime=$("clang-$llvm" -fprofile-generate -### "$bin/ir.o" 2>&1 |
		grep -o '[^"]*libclang_rt.profile[^"]*')
	cc ir late "$bin/ir.o" "$runtime" "${ashlar[@]}"
	LLVM_PROFILE_FILE=%m.profraw steps_aside 'linked before' timeout 10 "$bin/late" work 5
	whole 5
}

sorted_sections() {
	for order in name alignment; do
		cc ir sorted "-fuse-ld=$1" "-Wl,--sort-section=$order" "$bin/ir.o" "${ashlar[@]}"
		killed sorted work 5
		equal "$(hits ./*.profraw)" 5
	done
}

format_11() {
	xxd -r "$src/format-11.hex" before
	cp before file
	gcc -D_GNU_SOURCE -o format-11 "$src/format-11.c" "$O/libashlar-profile.a"
	./format-11 file
	cmp before file
}

formats_are_not_mixed() {
	xxd -r "$src/format-11.hex" before
	cp before p.profraw
	__LLVM_PROFILE_RT_INIT_ONCE=1 steps_aside 'another raw profile format' "$bin/program" work 5
	cmp before p.profraw
	equal "$(hits p.ashlar-1.profraw)" 5
}

check 'the programs build' build_programs
scenario 'umask 0777 costs no count and no value' no_permissions
scenario 'nor does setuid()' loses_rights 'p.ashlar-1.profraw p.profraw' 15 work 5 lose 555 work 10
LLVM_PROFILE_FILE=%p.profraw scenario 'nor setuid() while counting in the named file' \
	loses_rights_in_place
scenario 'nor setuid() with every descriptor closed' \
	loses_rights 'p.ashlar-1.profraw p.ashlar-2.profraw p.profraw' 15 work 5 lose 777 daemon work 10
for pattern in p.profraw %m.profraw; do
	scenario "$pattern: nor setuid() in a second process" loses_rights_in_a_sibling $pattern
done
scenario 'nor a fork after setuid()' child_without_rights
scenario 'descriptors 0, 1 and 2 stay closed' stdio_stays_closed
scenario 'a reused descriptor is left to the program' descriptors_are_reused
for linker in bfd "lld-$llvm"; do
	scenario "$linker: a program that writes its own profile is left to it" own_runtime "$linker" p.profraw
	scenario "$linker: also under the usual name" own_runtime "$linker" own.profraw
	scenario "$linker: sorted sections do not pass for that" sorted_sections "$linker"
done
scenario 'such a program is counted once in any link order' own_runtime_after_the_library
scenario 'linked after the runtime, the library steps aside' library_after_the_runtime
scenario 'a file of format 11 is paged, covered and packed' format_11
[ "$llvm" -ge 23 ] || scenario 'format 10 is not added to such a file' formats_are_not_mixed
