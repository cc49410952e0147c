#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: gcc-aarch64-linux-gnu g++-aarch64-linux-gnu qemu-user
# A cross build, with its KUnit suites and the malloc contract under qemu-user.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

variant arm64 CC=aarch64-linux-gnu-gcc CFLAGS='-O2 -Werror' all kunit \
	contract/{shared,static}
dir=$O/variants/arm64
qemu=(qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu)

# One seed of the models, since emulation is slow. The emulator also keeps a
# record of every page that is mapped, so a shared arena is offered fewer.
ASHLAR_SEED=1 "${qemu[@]}" -R 8G "$dir/kunit" |
	sed '/: seed [0-9]*$/d; s/ok - /&arm64: /' ||
	echo "not ok - arm64: KUnit's exit status"

for link in shared static; do
	check "arm64, $link: every function is Ashlar's" \
		"${qemu[@]}" "$dir/contract/$link" all-from-ashlar
done
group "arm64, static" calls "${qemu[@]}" "$dir/contract/static"
# Few forks, since they are slow under emulation.
numbers=3 group "arm64, shared" lifetime "${qemu[@]}" "$dir/contract/shared"
numbers='56 64 1048576 4096' group "arm64, ASHLAR_LIMIT=64M" limit \
	env ASHLAR_LIMIT=64M "${qemu[@]}" "$dir/contract/static"

operators() {
	aarch64-linux-gnu-g++ -O1 -Imodule/include userspace-shim/tests/cxx/operators.cc \
		"$@" -o "$tmp/operators"
	ASHLAR_LIMIT=64M "${qemu[@]}" "$tmp/operators"
}
check "arm64, static: operator new" operators "$dir/libashlar-malloc.a" -static
check "arm64, shared: operator new" \
	operators -L"$dir" -Wl,-rpath,"$dir" -lashlar-malloc
