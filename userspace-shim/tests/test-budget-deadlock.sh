#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Under --memory, a build whose jobs wait for each other ends, and none stays held.
# Needs: ccache procps
# shellcheck disable=SC2016 # Child shells expand what is in single quotes.
# shellcheck source=userspace-shim/tests/budget/lib.sh
. "$(dirname "$0")/budget/lib.sh"

# ends_one_at_a_time COMMAND...: the budget has room for one job of 8 MiB.
ends_one_at_a_time() {
	learn "$@" >expected
	rm -f ./*.flag
	within 14M "$@" >output
	some_waited
	cmp expected output
}

pipeline() {
	ends_one_at_a_time sh -c 'seq 100000 | job noticed +8 copy noticed 1 |
		job noticed +8 copy noticed 2 | job noticed +8 copy noticed 3 | cksum'
	grep 'passed because jobs seemed to wait for each other' err
}
side_by_side "a pipeline whose stages do not fit together" pipeline

nested_makes() {
	makefile '+$(MAKE) -s -f inner NAME='{a,b} >Makefile
	makefile 'job noticed +8 noticed $(NAME)'{1..3} >inner
	ends_one_at_a_time make -j5
	equal "$(ledger_peak)" 8
}
side_by_side "nested makes that share a jobserver" nested_makes

# As gcc -flto=jobserver does, the running job wants the token that the held one has.
jobserver_client() {
	cat >client <<-'EOF'
		auth=${MAKEFLAGS##*--jobserver-auth=} auth=${auth%% *}
		case $auth in
		fifo:*) exec 8<>"${auth#fifo:}" 9>&8 ;;
		*) exec 8<"/dev/fd/${auth%,*}" 9>&"${auth#*,}" ;;
		esac
		{ until [ -e ready.flag ]; do sleep 0.1; done; head -c 1 <&8; } |
			job noticed +8 noticed touch=ready.flag copy >&9
	EOF
	makefile '+bash client' 'job await=ready.flag && job noticed +8 noticed' >Makefile
	ends_one_at_a_time make -j2
}
side_by_side "a job that waits for the jobserver's token of a held job" jobserver_client

server() {
	mkfifo reply
	ends_one_at_a_time sh -c 'job noticed +8 noticed touch=asked.flag copy 0<reply &
		exec >reply; job await=asked.flag; echo answer | job noticed +8 noticed copy server'
}
side_by_side "a compiler that waits for a server, which is held" server

lock_of_held_job() {
	ends_one_at_a_time sh -c 'job noticed +8 noticed touch=big.flag await=locked.flag lock=lock &
		job await=big.flag; flock lock sh -c ": >locked.flag; job noticed +8 noticed"; wait'
}
side_by_side "a job that waits for a lock around a held job" lock_of_held_job

polling() {
	ends_one_at_a_time sh -c 'job noticed +8 noticed touch=big.flag await=done.flag &
		job await=big.flag; job noticed +8 noticed touch=done.flag; wait'
}
side_by_side "a job that polls for what a held job makes" polling

ccache_build() {
	export CCACHE_DIR=$PWD/cache
	echo 'int answer = 42;' >same.c
	makefile 'ccache gcc -c same.c -o '{1..4}.o >Makefile
	within 1M make -j4
	cmp 1.o 4.o
	equal "$(ccache --print-stats | awk '/^(cache_miss|.*_cache_hit)\t/ { n += $2 } END { print n }')" 4
}
side_by_side "compiles that share ccache's files, in a budget that fits none" ccache_build

oversized() {
	makefile 'job noticed +8 noticed '{a,b}.c 'job noticed +24 noticed huge.c' \
		'job noticed +8 noticed c.c' >Makefile
	learn make
	within 20M make -j4
	grep 'job for huge.c is larger than the whole budget of 20.0 MiB, so it runs alone' err
	equal "$(ledger_peak)" 24
}
side_by_side "a job larger than the whole budget runs alone, with a note" oversized

nested_budgets() {
	local inner

	makefile 'job noticed +8 noticed '{1..4} >Makefile
	for inner in 14M 1G; do
		ends_one_at_a_time "$ashlar" run --memory $inner --history inner make -j4
	done
}
side_by_side "one budget inside another" nested_budgets

# As rustc does with its linker, each job keeps its memory while its child runs.
parent_and_child() {
	makefile 'job noticed +8 noticed "run=job noticed +8 noticed link" '{1,2} >Makefile
	ends_one_at_a_time make -j2
	grep 'passed because jobs seemed to wait for each other' err
	equal "$(ledger_peak)" 16
}
side_by_side "a job that waits for its own child" parent_and_child

unprivileged() {
	local as=()

	[ "$(id -u)" != 0 ] || as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	makefile './job noticed +8 noticed '{1..3} >Makefile
	cp -L "$ashlar" "$O/libashlar-malloc.so" "$(command -v job)" .
	chmod a+x "${tmp%/*}" "$tmp"
	chmod a+rwx .
	printf '#!/bin/sh\nexec %s ./ashlar "$@"\n' "${as[*]}" >as-user
	chmod +x as-user
	ashlar=./as-user ends_one_at_a_time make -j3
	equal "$(ledger_peak)" 8
}
side_by_side "holding needs no privileges" unprivileged

job_control() {
	learn sh -c 'job noticed +8 noticed touch=done.flag'
	within 14M bash -c 'set -m; job +8 noticed touch=big.flag await=over.flag &
		job await=big.flag; job noticed +8 noticed touch=done.flag; echo $? >over.flag; wait'
	equal "$(cat over.flag)" 0
}
side_by_side "a shell with job control never sees its command stopped" job_control

is_stopped() {
	[[ $(ps -o stat= -p "$1") == T* ]]
}

stopped_in_group() {
	(($(pgrep -c -g "$watcher" -r T) >= $1))
}

group_is_gone() {
	! pgrep -g "$watcher" -r D,R,S,T >/dev/null
}

# Starts a build in a process group of its own, and waits until make and two jobs are held.
start_held_build() {
	makefile 'job noticed +8 noticed await=go touch='{1..3}.flag >Makefile
	touch go
	learn make -j3
	rm go ./*.flag
	set -m
	watched run --memory 14M --history history "$@" make -j3 2>err &
	watcher=$!
	set +m
	trap 'kill -KILL -- -$watcher 2>/dev/null || true' EXIT
	eventually stopped_in_group 3
}

killed() {
	start_held_build
	kill -KILL "$watcher"
	touch go
	eventually group_is_gone
	ls {1..3}.flag
}
side_by_side "after SIGKILL of ashlar, held jobs go on and the build finishes" killed

# The shell that started the build exits, which leaves its process group an orphan.
shell_exits() {
	(
		start_held_build
		trap - EXIT
		echo "$watcher" >watcher.pid
	)
	watcher=$(<watcher.pid)
	trap 'kill -KILL -- -$watcher 2>/dev/null || true' EXIT
	touch go
	eventually group_is_gone
	ls {1..3}.flag
}
side_by_side "a build outlives its shell, though jobs are held" shell_exits

# signalled SIGNAL PREFIX: a PREFIX of "-" sends it to the group, as a terminal does.
signalled() {
	local status=0

	start_held_build
	kill "-$1" -- "$2$watcher"
	eventually group_is_gone
	wait "$watcher" || status=$?
	equal $status $((128 + $(kill -l "$1")))
}
side_by_side "Ctrl-C ends held jobs too" signalled INT -
side_by_side "so does SIGTERM to ashlar alone" signalled TERM ''

suspended() {
	start_held_build
	kill -TSTP -- "-$watcher"
	eventually is_stopped "$watcher"
	kill -CONT -- "-$watcher"
	eventually fails is_stopped "$watcher"
	eventually stopped_in_group 2
	touch go
	eventually group_is_gone
	ls {1..3}.flag
}
side_by_side "Ctrl-Z stops ashlar, and after fg the jobs are held again" suspended

left_behind() {
	learn job noticed +8 noticed touch=late.flag
	rm late.flag
	within 14M sh -c 'job +8 noticed touch=big.flag await=late.flag &
		until [ -e big.flag ]; do sleep 0.05; done
		job noticed +8 noticed touch=late.flag &
		until grep -q "^State:.T" /proc/$!/status; do sleep 0.05; done'
	eventually test -e late.flag
}
side_by_side "a job that is held when the command ends goes on" left_behind
wait
