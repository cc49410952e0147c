#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: python3-sphinx perl
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/testlib.sh"

# Every function that the library exports has its entry in the reference.
reference_is_whole() {
	local name

	nm -D --defined-only "$O/libashlar.so" | grep -o 'ashlar_[a-z_]*' >"$tmp/names"
	while read -r name; do
		grep -q "id=\"c.$name\"" "$O/html/reference/api.html" || equal missing "$name"
	done <"$tmp/names"
}

check "the manual builds without a warning" make -s O="$O" htmldocs
check "the reference has every exported function" reference_is_whole
