#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# ashlar heap's watcher: what it sees of a build, and that the build does not notice it.
# Needs: jq time g++ util-linux python3
# shellcheck disable=SC2016 # Other shells and make expand these.
# shellcheck source=userspace-shim/tests/watch/lib.sh
. "$(dirname "$0")/watch/lib.sh"

build_programs() {
	build_job job
	build_job static-job -static
	build_job own-malloc-job -fno-builtin "$top/userspace-shim/tests/tools/bump-malloc.c"
	chmod 755 "$tmp"
}

# as_time_says REASON COMMAND...: the peak, and why there are no stacks.
as_time_says() {
	held 60 time -f %M -o kib "${@:2}" parse 60 hold
	holds ".processes[0] | (.peak_rss - $(<kib) * 1024 | fabs) <= (2 | MiB)"
	holds ".processes[0] | (.command[0] | test(\"job\")) and .started_ns < .ended_ns"
	holds '.build.peak | within(60; 64)'
	grep "^It has no stacks: .*$1" report
	fails grep -e abrupt -e 'ashlar: ' report
}

killed_while_silent() {
	start sh -c "job $1 parse 100 hold kill; exit 3"
	await holds '.build.peak >= (100 | MiB)'
	finish 3
	holds '.processes[0] | (.peak_rss | within(100; 104)) and (.ashlar_at_peak | within(99; 104))'
	# Before Linux 6.15, its parent may take the status first.
	holds '.processes[0] | .state == "unknown" or (.state == "abrupt" and .signal == 9)'
	grep -E '100.0 MiB +(99|100)\..% parse < ' report
}

ends() {
	status=137 held 20 static-job parse 20 hold kill
	holds '.processes[0] | .state == "abrupt" and .signal == 9 and (.oom_killed | not)'
	grep '^The largest killed process' report
	status=5 held 20 job parse 20 hold exit_group 5
	holds '.build.command[-1] == "5" and (of("exit_group") | .state == "exited" and .status == 5)'
	fails grep abrupt report
}

# The parent never waits, so the status stays for the watcher to read.
end_of_a_grandchild() {
	start sh -c 'static-job parse 20 hold kill & exec flock last true' 7>&-
	await holds '.build.peak >= (20 | MiB)'
	flock -u 8
	await holds 'of("^static-job") | .state == "abrupt" and .signal == 9'
	flock -u 7
	finish
}

with_last_lock() {
	exec 7>last
	flock 7
	"$@"
}

execs() {
	held 30 sh -c 'exec env static-job parse 30 hold'
	holds '[.processes[] | [.command[0], .exec]] | sort ==
	       [["env", true], ["sh", true], ["static-job", false]]'
	holds '[.processes[].pid] | unique | length == 1'
}

# total LEAST MOST VERB...
total() {
	start static-job "${@:3}" hold
	await test -e ready
	await holds ".build.peak >= ($1 | MiB)"
	sleep 0.2
	finish
	holds ".build.peak | within($1; $2)"
}

# The sharers map their pages and exit while the watcher is dividing those.
changing_sharers() {
	for _ in {1..8}; do
		"$ashlar" heap --keep k -- static-job share 40 fork write spin 30
		holds '.build.peak | within(20; 43)'
		rm -r k
	done
}

raw_clone() {
	held 56 job parse 8 clone free optimize 56 hold
	holds '.processes | (.[0].peak_rss | within(56; 68)) and (.[1].peak_rss | within(8; 13))'
	holds '.processes | .[0].parent == .[1].pid and .[1].peak < (10 | MiB)'
	"$ashlar" stat --folded --at end k | tee folded | grep ';parse;xmalloc 8388608$'
	fails grep optimize folded
}

overlap() {
	printf 'all: a b c\n\t@job parse 50 -- -o late\na b c:\n\t@%s\n' \
		'static-job parse 30 hold -- src/$@.c -o $@.o' >Makefile
	held 90 make -j3
	holds '.build.peak | within(90; 94)'
	holds '[.build.at_peak[].job | values] | sort == ["src/a.c", "src/b.c", "src/c.c"]'
	holds 'of("late$").started_ns >= .build.peak_ns'
	head -n 1 report | grep -E '^The build held 9..* MiB at its worst moment, .* in 3 jobs:$'
	grep -E '^Any -j fits|^-j[0-9]+ fits' report
}

one_screen() {
	status=137 held 100 sh -c 'for n in 1 2 3 4 5 6 7 8; do job parse 10 optimize 2 hold -- $n.c & done
		job parse 3 hold & wait; exec job parse 4 kill'
	grep '^The largest killed process' report
	grep '^The largest process' report
	[ "$(wc -l <report)" -le 23 ]
}

a_compile() {
	mkdir -p src out
	echo '#include <vector>' >'src/a b.cc'
	(cd out && "$ashlar" heap --keep ../k time -f %M -o ../kib g++ -MD -MF x.c -c '../src/a b.cc')
	holds '[.processes[] | .job] | unique == ["../src/a b.cc"]'
	holds 'of("^as ").parent == of("^g\\+\\+").pid and of("^as ").state == "exited"'
	holds "of(\"cc1plus\").peak_rss - $(<kib) * 1024 | fabs <= (2 | MiB)"
}

short_processes() {
	"$ashlar" heap --keep k sh -c 'for n in $(seq 300); do /bin/true $n; done'
	holds '[.processes[] | select(.command[0] == "/bin/true")] |
	       (map(.command[1]) | unique | length) == 300 and length == 300 and
	       all(.state == "exited" and .peak_rss > 0)'
	[ "$(du -sb k | cut -f1)" -lt $((300 * 400)) ]
}

brief_files() {
	"$ashlar" heap --keep k sh -c 'job parse 9; for n in $(seq 140); do job parse 2; done'
	equal "$(find k -name '*.stats' | wc -l)" 128
	holds '.processes[0].file != null and ([.processes[].no_stacks | values | select(test("brief"))] | length) == 13'
}

in_a_namespace() {
	held 40 sh -c 'for n in 1 2; do unshare -rpf --mount-proc job parse 2$n hold & done; wait'
	holds '[.processes[] | select(.command[0] == "job")] | length == 2 and all(.file and .pid > 1)'
	"$ashlar" heap unshare -rm sh -c 'mount --bind -o ro "$ASHLAR_STATS" "$ASHLAR_STATS"
		job parse 9 2>&1' >stdout 2>report
	equal "$(<stdout)" ''
	grep 'no stacks: .*Read-only file system' report
	fails unshare -rpf "$ashlar" heap true 2>report
	grep '/proc is not mounted for this namespace' report
}

as_another_user() {
	chmod 755 .
	as_time_says 'another user' setpriv --reuid=65534 job
}

# scenario_if PROBE DESCRIPTION COMMAND...: it is skipped where the probe fails.
scenario_if() {
	if $1 true 2>/dev/null; then
		scenario "${@:2}"
	else
		echo "ok - $2 # SKIP $1 fails"
	fi
}

leaves_the_process_alone() {
	equal "$("$ashlar" heap job parse 50 threads)" $'Threads:\t1'
	[ $(($("$ashlar" heap job size) - $("$ashlar" run job size))) -lt 512 ]
	probe='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd; ulimit -n; cat'
	equal "$(trap '' USR2 && echo in | "$ashlar" heap sh -c "$probe")" \
		"$(trap '' USR2 && echo in | sh -c "$probe")"
}

daemon_stays() {
	start sh -c 'setsid job parse 20 hold >/dev/null 2>&1 & flock last true' 7>&-
	await holds '.build.peak >= (20 | MiB)'
	flock -u 7
	wait "$watcher"
	holds '.build.finished and of("^job").state == "running"'
}

watcher_is_killed() {
	start job parse 40 hold
	await holds '.build.peak >= (40 | MiB)'
	"$ashlar" stat k | grep 'still running'
	kill -KILL "$watcher"
	finish 137
	"$ashlar" stat k | grep 'record ends early'
	holds '.processes[0] | .peak_rss > (30 | MiB)'
	"$ashlar" heap --keep k true
	holds '.build.command == ["true"] and of("^true").state == "exited"'
	kept=k/0.build holds '.build.command[0] == "job"'
}

check 'the programs build' build_programs
scenario 'a static program' as_time_says 'linked statically' static-job
scenario 'a cleared environment' as_time_says 'environment was cleared' env -i "$tmp/bin/job"
scenario 'a program with its own malloc' as_time_says 'its own malloc' own-malloc-job
scenario 'a program whose first thread has exited' as_time_says '' static-job thread
scenario_if 'setpriv --reuid=65534' 'another user' as_another_user
scenario_if 'unshare -rpf --mount-proc' 'sandboxes with their own process ids, or read-only' \
	in_a_namespace
scenario 'one block is filled, and then the process is killed' killed_while_silent ''
scenario 'the same in a forked child' killed_while_silent fork
scenario 'only what a signal ended is called killed' ends
scenario "a grandchild's end" with_last_lock end_of_a_grandchild
scenario 'each program of a process is listed' execs
scenario 'pages that a fork shares count once' total 40 43 parse 40 fork fork
scenario 'they count twice once they are written' total 79 83 parse 40 fork write
scenario 'shared memory counts once' total 39 43 share 40 fork write
scenario 'also while its users come and go' changing_sharers
scenario 'a child of vfork() has no memory of its own' total 40 43 parse 40 vfork
scenario 'a child of clone() is not charged to its parent' raw_clone
scenario 'the worst moment, and the jobs that overlapped' overlap
scenario 'the report fits a screen' one_screen
scenario "a compiler's processes serve one job" a_compile
scenario 'short processes are all listed, and take little room' short_processes
scenario 'of many brief processes, the largest keep their files' brief_files
scenario 'a process gets no thread, and inherits nothing of the watcher' leaves_the_process_alone
scenario 'a daemon is not waited for' with_last_lock daemon_stays
scenario 'the record outlives the watcher' watcher_is_killed
for case in signals terminal; do
	check "as without the watcher: $case" bounded python3 "$src/control.py" $case "$ashlar"
done
