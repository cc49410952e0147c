#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ASHLAR_BACKGROUND.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

build_alone "$O"/contract/{shared,static,stand-in}
program=$O/contract/shared

# threads COUNT [VALUE]
threads() {
	equal "$(bounded env ${2+"ASHLAR_BACKGROUND=$2"} "$program" threads-after-a-burst 2>&1)" "$1"
}
check "no thread without the setting" threads 1
for value in '' 0 no OFF false; do
	check "no thread with ASHLAR_BACKGROUND=${value@Q}" threads 1 "$value"
done
for value in 1 yes On $' true\r\n'; do
	check "one thread with ASHLAR_BACKGROUND=${value@Q}" threads 2 "$value"
done

ignored() {
	equal "$(ASHLAR_BACKGROUND=$1 "$program" threads-after-a-burst 2>"$tmp/stderr")" 1
	equal "$(wc -l <"$tmp/stderr")" 1
	grep -F "ashlar: ignoring ASHLAR_BACKGROUND=$1: " "$tmp/stderr"
}
for value in 2 -1 10s '1 1' maybe; do
	check "ASHLAR_BACKGROUND=$value gets one line, and no thread" ignored "$value"
done

export ASHLAR_BACKGROUND=1 STAND_IN=fast-clock
group "fast clock" background bounded "$O/contract/stand-in"
for link in shared static stand-in; do
	group $link churn bounded "$O/contract/$link"
done
check "fork while threads allocate" \
	bounded "$O/contract/stand-in" fork-while-threads-allocate 10

# glibc frees a dead thread's dynamic TLS under a lock that starting a thread needs.
through_the_loader() {
	local source=userspace-shim/tests/process/thread-buffers.c

	gcc -DPLUGIN -fPIC -shared -o "$tmp/buffers.so" $source
	gcc -pthread -o "$tmp/buffers" $source
	set -- "$(readelf -p .interp "$tmp/buffers" | grep -o '/.*')" "$tmp/buffers" "$tmp/buffers.so"
	bounded "$@"
	bounded env LD_PRELOAD="$O/libashlar-malloc.so" "$@"
}
check "a program that ld.so started joins threads with large TLS" through_the_loader
