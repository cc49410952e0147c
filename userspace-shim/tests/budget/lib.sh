# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# What the tests of --memory share. Their jobs are static, and sleep rather than work.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

src=$top/userspace-shim/tests/budget
ashlar=$O/ashlar
mkdir "$tmp/bin"
gcc -O2 -static -o "$tmp/bin/job" "$src/job.c" || exit
export PATH=$tmp/bin:$PATH LEDGER=ledger
unset MAKEFLAGS

# watched SUBCOMMAND ARGUMENT...: becomes ashlar, with $WATCHER set for the jobs.
# A script that runs in the background ignores SIGINT, and ashlar must not.
watched() {
	WATCHER=$BASHPID exec env --default-signal=INT "$ashlar" "$@"
}

# within SIZE COMMAND...: runs it with the file "history". Its stderr goes to "err".
within() {
	local status=0

	rm -f ledger
	# shellcheck disable=SC2016 # The inner shell expands it.
	bounded sh -c 'WATCHER=$$ exec "$@"' - "$ashlar" "${subcommand:-run}" \
		--history history --memory "$@" 2>err || status=$?
	cat err >&2
	return $status
}

# learn COMMAND...: fills the history, with a budget that holds nothing back.
learn() {
	within 1T "$@"
}

# The most MiB that the jobs had at once, by their own count.
ledger_peak() {
	od -An -j8 -N8 -td8 ledger | tr -d ' '
}

# makefile COMMAND...: each is a rule of its own.
makefile() {
	local i

	echo "all: $(seq -s ' ' -f 'rule%g' $#)"
	for ((i = 1; i <= $#; i++)); do
		printf 'rule%d:\n\t@%s\n' $i "${!i}"
	done
}

# eventually COMMAND...
eventually() {
	local until=$((SECONDS + 120))

	while ((SECONDS < until)); do
		! "$@" || return 0
		sleep 0.05
	done
	echo "never came true: $*"
	return 1
}

some_waited() {
	grep -Eq '^ashlar: peak .* with a budget of .*; [0-9]+ jobs? waited [0-9.]+ s' err
}

# side_by_side DESCRIPTION COMMAND...: a scenario in the background. End with "wait".
side_by_side() {
	local directory

	directory=$(mktemp -d -p "$tmp")
	(tmp=$directory scenario "$@" >"$directory/result"; cat "$directory/result") &
}
