#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: lld-19 mold musl-tools
# ashlar check. Where a program runs, its own behaviour is the right answer.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$top/userspace-shim/tests
variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all
musl=$O/variants/musl
keep=-Wl,-u,ashlar_as_malloc
archive=$O/libashlar-malloc.a
shared=("-Wl,--no-as-needed,-rpath,$O" -L"$O" -lashlar-malloc)
small=(-s "-Wl,--gc-sections")
cd "$tmp" || exit
gcc -fPIC -c "$sources/install/only-libc.c" -o main.o || exit

# answers STATUS FILE [PATTERN]
answers() {
	local status=0

	"$O/ashlar" check "$2" >out || status=$?
	cat out
	equal $status "$1"
	grep -q -- "${3-.}" out
}

# linked WHOSE COMPILER ARGUMENT...
linked() {
	"$2" main.o "${@:3}" -o program
	equal "$(ASHLAR_LIMIT=16M ./program)" "$1"
	if [ "$1" = ashlar ]; then
		answers 0 program 'has Ashlar'
	else
		answers 1 program 'does not have'
	fi
}

# in_this_link COMPILER LIBRARY_DIRECTORY FLAG...
in_this_link() {
	linked libc "$1" "${@:3}"
	linked ashlar "$1" "${@:3}" $keep "$2/libashlar-malloc.a"
	linked libc "$1" "${@:3}" -Wl,-u,ashlar_trim "$2/libashlar.a"
}
for flags in '' -no-pie -static -static-pie '-static -B/usr/lib/llvm-19/bin -fuse-ld=lld' \
	-fuse-ld=gold -fuse-ld=mold '-static -fuse-ld=mold'; do
	# shellcheck disable=SC2086 # Words.
	check "stripped, --gc-sections $flags: with, without, and with the API alone" \
		in_this_link gcc "$O" "${small[@]}" $flags
done
check "the same on static musl" in_this_link musl-gcc "$musl" "${small[@]}" -static

library_order() {
	linked ashlar gcc "${shared[@]}"
	linked ashlar gcc -Wl,--no-as-needed -lm "${shared[@]}"
	linked libc gcc -Wl,--no-as-needed,-rpath,"$O" -L"$O" -lashlar
	linked libc gcc -lc "${shared[@]}"
	grep 'libc.so.6 comes before libashlar-malloc' out
	linked libc gcc -lc -Wl,-u,malloc "$archive"
	linked libc gcc -Wl,-u,ashlar_trim -lc "$archive"
	linked ashlar gcc -lc $keep "$archive"
}
check "the first malloc that the loader finds is the one that counts" library_order

# hidden COMPILER DIRECTORY FLAG...
hidden() {
	"$1" main.o $keep "$2/libashlar-malloc.a" "${@:3}" -o program
	fails ./program 2>stderr
	grep '^ashlar: .*hides .* from libc' stderr
	[[ ${*:3} == *partial* ]] || answers 1 program 'not exported'
}
echo '{ local: *; };' >all.map
echo '{ global: malloc; calloc; realloc; local: *; };' >partial.map
for flags in -Wl,--exclude-libs,ALL '-no-pie -fuse-ld=mold -Wl,--exclude-libs,ALL' \
	-Wl,--version-script={all,partial}.map; do
	# shellcheck disable=SC2086 # Words.
	check "a program whose link hides malloc stops and says so: $flags" hidden gcc "$O" $flags
done
check "and so on musl" hidden musl-gcc "$musl" -Wl,--exclude-libs,ALL

wrapped() {
	echo 'void *__real_calloc(long, long);
		void *__wrap_calloc(long n, long size) { return __real_calloc(n, size); }' >wrap.c
	linked ashlar gcc wrap.c $keep "$archive" -Wl,--wrap=calloc
	linked ashlar gcc wrap.c $keep "$archive" -Wl,--wrap=calloc -B/usr/lib/llvm-19/bin -fuse-ld=lld
}
check "--wrap does not pass for that" wrapped

# Breakpad, for one, takes the first note of type 3 for the build id.
note_types() {
	gcc main.o $keep "$archive" -o program
	equal "$(readelf -nW program "$O/libashlar-malloc.so" | grep -c 'Ashlar.*(0x4153000[34])')" 4
}
check "our notes have types that mean nothing to other tools" note_types

other_libraries() {
	local here=("-Wl,--no-as-needed,-rpath,\$ORIGIN" -L.)

	gcc -shared -fPIC -fno-builtin "$sources/tools/bump-malloc.c" -o libbump.so
	gcc main.o "${here[@]}" -lbump "${shared[@]}" -o program
	answers 1 program libbump.so
	linked ashlar gcc "${shared[@]}" "${here[@]}" -lbump
	cp "$O/libashlar-malloc.so" librenamed.so
	sed -i 's/libashlar-malloc\.so\.0/libanother-name1.so.0/' librenamed.so
	mv librenamed.so libanother-name1.so.0
	linked ashlar gcc "${here[@]}" -l:libanother-name1.so.0
	mkdir elsewhere
	ln -s ../program elsewhere/link
	answers 0 elsewhere/link
	rm libanother-name1.so.0
	answers 2 program 'libanother-name1.so.0 is missing'

	gcc -shared "$top/userspace-shim/bench/empty.c" "${shared[@]}" -o libuser.so
	linked libc gcc "${here[@]}" -luser
	musl-gcc -shared "$top/userspace-shim/bench/empty.c" -o libuser.so
	linked ashlar musl-gcc "${here[@]}" -luser -L"$musl" -Wl,-rpath,"$musl" -lashlar-malloc
}
check "libraries are found as the loader finds them, on glibc and musl" other_libraries

not_programs() {
	printf '#!/bin/sh\ntouch ran\n' >script
	chmod +x script
	answers 2 script 'is a script'
	[ ! -e ran ]
	mkfifo pipe
	: >empty
	answers 2 pipe 'not a regular file'
	answers 2 . 'not a regular file'
	answers 2 empty 'not an ELF program'
	answers 2 "$archive" 'not an ELF program'
	answers 2 main.o 'not a linked program'
	answers 2 $'absent\e[2J' '^absent\\x1b.*No such file'
}
check "what is not a program gets status 2, and the reason" not_programs

damaged() {
	local flags size

	for flags in -pie -static; do
		gcc main.o $flags $keep "$archive" -o whole
		for size in 3 20 64 200 700 1100 5000 20000; do
			head -c $size whole >part
			answers 2 part
		done
		objcopy --only-keep-debug whole part
		answers 2 part 'holds no code'
	done
}
check "so does a program cut short, or its debug file" damaged

command_line() {
	mkdir bin
	gcc main.o $keep "$archive" -o bin/tool
	PATH=$tmp/bin:$PATH answers 0 tool "^$tmp/bin/tool has"
	LD_PRELOAD=$O/libashlar-malloc.so answers 1 sh
	silently "$O/ashlar" check -q bin/tool
	fails "$O/ashlar" check bin/tool bin/tool 2>stderr
	grep 'name one program' stderr
}
check "a command is found in PATH, and LD_PRELOAD does not count" command_line
