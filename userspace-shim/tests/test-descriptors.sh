#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Our files in programs that start without stdin, stdout or stderr, or that
# close and reuse descriptors. Profiles are in test-profile-programs.sh.
# Needs: jq
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

ashlar=$O/ashlar

# counts COMMAND...
counts() {
	"$@"
	equal "$("$ashlar" stat file)" $'a 1\nb 1'
}

without_stdio() {
	"$@" <&- >&- 2>&-
}

statistics() {
	ASHLAR_STATS=s without_stdio "$tmp/program" closed_stdio
	equal "$("$ashlar" stat --json s | jq -r '.processes[0].command[1]')" closed_stdio
}

race() {
	"$ashlar" race --only ashlar -n 2 "$@"
}

race_without_stdin_and_stderr() {
	race --json -- sh -c 'echo said >&2' <&- 2>&- >json
	equal "$(jq -r '.results[0].name' json)" ashlar
}

race_without_stdout() {
	fails race -- true >&- 2>message
	grep 'cannot write the output' message
}

check 'the program builds' gcc -D_GNU_SOURCE -Imodule/include -o "$tmp/program" \
	userspace-shim/tests/descriptors/program.c "$O/libashlar.a" -pthread
scenario 'a counter file is never descriptor 0, 1 or 2' counts without_stdio "$tmp/program" closed_stdio
scenario 'nor is a statistics file' statistics
scenario 'names can be added after a daemon has closed everything' counts "$tmp/program" daemonised
scenario 'a reused number is neither unlocked nor closed' counts "$tmp/program" reused
scenario 'another file under the old name is not taken for ours' counts "$tmp/program" replaced
scenario 'race works without stdin and stderr' race_without_stdin_and_stderr
scenario 'race says that it has no stdout' race_without_stdout
scenario 'run leaves closed descriptors closed' counts without_stdio "$ashlar" run "$tmp/program" closed_stdio
