# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# For tests that define race() to leave its output in the files "out" and "err".
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# refused STATUS MESSAGE ARGUMENT...
refused() {
	local status=0

	race "${@:3}" || status=$?
	cat err
	equal $status "$1"
	grep -qF -- "$2" err
	[ ! -s out ]
}
