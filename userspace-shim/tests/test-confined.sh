#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: musl-tools systemd
# Under limits on address space, mlockall() and filters on system calls.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

build_alone "$O"/contract/{plain,shared,static}
variant musl CC=musl-gcc CFLAGS='-O2 -Werror' all contract/{plain,shared,static}
glibc=$O
# shellcheck disable=SC2034 # Read as ${!libc}.
musl=$O/variants/musl

# limits LABEL COMMAND...
limits() {
	local name

	numbers=0 group "$1, RLIMIT_AS" space "${@:2}"
	numbers=1 group "$1, RLIMIT_DATA" space "${@:2}"
	for name in hemmed-in-block-is-not-copied ordinary-user-locks-all \
		locking-all-takes-little; do
		check_or_skip "$1: $name" "${@:2}" $name
	done
}

# confined LABEL COMMAND...
confined() {
	limits "$@"
	check "$1: a small heap makes only libc's usual calls" "${@:2}" small-heap
	check "$1: makes only the listed system calls" "${@:2}" sandboxed 0
	check "$1: makes only those with threads too" "${@:2}" sandboxed 1
}

limits "glibc's malloc" "$glibc/contract/plain"
check "glibc's malloc: a small heap makes only the usual calls" "$glibc/contract/plain" small-heap
# Taking back advice for huge pages joins mappings, and would make room.
for link in plain shared; do
	ASHLAR_HUGEPAGES=never check_or_skip "$link: no-more-mappings" \
		"$glibc/contract/$link" no-more-mappings
done
for libc in glibc musl; do
	confined "$libc, preloaded" \
		env LD_PRELOAD="${!libc}/libashlar-malloc.so" "${!libc}/contract/plain"
	for link in shared static; do
		confined "$libc, $link" "${!libc}/contract/$link"
	done
done

mapfile -t calls < <("$glibc/contract/shared" system-calls)

# needed NUMBER: without that call of the list, the filter kills.
needed() {
	local status=0

	"$glibc/contract/shared" sandboxed 0 "$1" &&
		"$glibc/contract/shared" sandboxed 1 "$1" || status=$?
	equal "$(kill -l $status)" SYS
}
for i in "${!calls[@]}"; do
	# Only warnings are written.
	[ "${calls[i]}" = write ] ||
		check "${calls[i]} belongs in the list" needed $((i + 1))
done

# members @SET: the system calls in one of systemd's sets, and in those it names.
members() {
	local name

	for name in $(systemd-analyze syscall-filter "$1" | sed '1d; /#/d'); do
		if [[ $name == @* ]]; then members "$name"; else echo "$name"; fi
	done
}

within_system_service() {
	members @system-service >"$tmp/allowed"
	fails grep -x mincore "$tmp/allowed"
	equal "$(printf '%s\n' "${calls[@]}" | grep -vxFf "$tmp/allowed")" ''
}
check "systemd's @system-service allows the whole list" within_system_service
