# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=sh
# For the tests that run inside the guest, in BusyBox's shell.

figures=/sys/kernel/debug/ashlar
workload=/sys/module/workload/parameters

# check DESCRIPTION COMMAND...: as in scripts/testlib.sh, but with a trace.
check() {
	description=$1
	shift
	(
		set -ex
		"$@"
	) >/tmp/check.log 2>&1
	status=$?
	if [ $status = 0 ]; then
		echo "ok - $description"
	else
		echo "not ok - $description"
		tail -n 30 /tmp/check.log | sed 's/^/# /'
	fi
}

fails() {
	if "$@"; then
		return 1
	fi
}

# figure NAME: a line of the "stats" file.
figure() {
	sed -n "s/^$1 //p" $figures/stats
}

# advance COUNTER BY: waits for the workload, however slow the machine is.
advance() {
	read -r now <"$workload/$1"
	goal=$((now + $2))
	until [ "$now" -ge $goal ]; do
		usleep 100000
		read -r now <"$workload/$1"
	done
}

# Moves this shell to a memory cgroup of its own.
enter_cgroup() {
	mount -t cgroup2 none /sys/fs/cgroup &&
		echo +memory >/sys/fs/cgroup/cgroup.subtree_control &&
		mkdir /sys/fs/cgroup/container &&
		echo 0 >/sys/fs/cgroup/container/cgroup.procs
}

# unload_cleanly MODULE...: the last is Ashlar, which must find no leak.
unload_cleanly() {
	dmesg -c >/dev/null
	rmmod "$@"
	dmesg >/tmp/log
	fails grep 'ashlar: .*in use' /tmp/log
}
