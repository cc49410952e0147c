#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Usage: emulated.sh NAME TRIPLE QEMU_COMMAND...
# A cross build, with its KUnit suites and the malloc contract under qemu-user.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

name=$1 triple=$2
variant "$name" CC="$triple-gcc" CFLAGS='-O2 -Werror' all kunit \
	contract/{shared,static}
dir=$O/variants/$name
qemu=("${@:3}" -L "/usr/$triple")

# One seed of the models, since emulation is slow. The emulator also keeps a
# record of every page that is mapped, so a shared arena is offered fewer.
ASHLAR_SEED=1 "${qemu[@]}" -R 8G "$dir/kunit" |
	sed "/: seed [0-9]*\$/d; s/ok - /&$name: /" ||
	echo "not ok - $name: KUnit's exit status"

for link in shared static; do
	check "$name, $link: every function is Ashlar's" \
		"${qemu[@]}" "$dir/contract/$link" all-from-ashlar
done
group "$name, static" calls "${qemu[@]}" "$dir/contract/static"
# Few forks, since they are slow under emulation.
numbers=3 group "$name, shared" lifetime "${qemu[@]}" "$dir/contract/shared"
numbers='56 64 1048576 4096' group "$name, ASHLAR_LIMIT=64M" limit \
	env ASHLAR_LIMIT=64M "${qemu[@]}" "$dir/contract/static"

operators() {
	"$triple-g++" -O1 -Imodule/include userspace-shim/tests/cxx/operators.cc \
		"$@" -o "$tmp/operators"
	ASHLAR_LIMIT=64M "${qemu[@]}" "$tmp/operators"
}
check "$name, static: operator new" operators "$dir/libashlar-malloc.a" -static
check "$name, shared: operator new" \
	operators -L"$dir" -Wl,-rpath,"$dir" -lashlar-malloc

# Only arm64 has an unwinder. Its return addresses may be signed.
stacks() {
	"$triple-gcc" -O1 -D_GNU_SOURCE -fno-builtin -fno-optimize-sibling-calls -pthread \
		-mbranch-protection=standard userspace-shim/tests/stacks/damaged.c \
		"$dir/libashlar-malloc.a" -static -o "$tmp/damaged"
	ASHLAR_STATS=$tmp/stats ASHLAR_STACKS=512K "${qemu[@]}" -cpu max "$tmp/damaged" odd-frames
	"$O/ashlar" stat --folded --at all "$tmp/stats" | grep ';main;odd_frames;realigned;huge_frame;take '
}
[ "$name" != arm64 ] || check "$name, static: stacks are walked" stacks
