#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The benchmark's programs run, and its tables and chart say what was measured.
# Needs: python3 python3-docutils python3-matplotlib libjemalloc2
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/../../scripts/testlib.sh"

build bench-programs

workloads() {
	local workload

	for workload in pairs mixed producer-consumer short-threads orphans large \
		vectors 'heap 50' 'threads 64' 'pipelines 4' 'heirs 3' 'crowd 2' 'parked 256 100'; do
		# shellcheck disable=SC2086 # Some have arguments.
		"$O/ashlar" run -- "$O/bench/workload" $workload >"$tmp/out"
		grep -E '^[1-9][0-9]* [0-9]+$' "$tmp/out"
	done
}
check "bench: the allocator-bound programs run on Ashlar" workloads

# A build directory of its own, so that real results stay.
mkdir -p "$tmp/build/bench"
ln -s "$O/ashlar" "$tmp/build"
ln -s "$O/bench/libempty.so" "$tmp/build/bench"

bench() {
	python3 -B userspace-shim/bench/bench.py --build "$tmp/build" \
		--tables "$tmp/tables" "$@" 2>"$tmp/err"
}

one_part() {
	cp "$O/libashlar-malloc.so" "$tmp/a copy.so"
	bench --peers "'copy=$tmp/a copy.so'" --only jemalloc,copy startup:3
	equal "$(ls "$tmp/tables")" startup.txt
	equal "$(awk '/[0-9] ±[0-9]/ { print $1 }' "$tmp/tables/startup.txt" | xargs)" \
		"ashlar ashlar-run jemalloc copy system"
	rst2html --halt=warning "$tmp/tables/startup.txt" /dev/null
}
check "bench: one part runs alone and writes its table" one_part

refusals() {
	fails bench lukewarm
	grep "no part 'lukewarm'" "$tmp/err"
	fails bench best
	grep "run the part 'warm' first" "$tmp/err"
	fails bench --peers "idle=$O/bench/libempty.so" --only idle startup
	grep 'does not take over malloc' "$tmp/err"
}
check "bench: refuses an unknown part, and a peer that is no malloc" refusals

failing_peer() {
	cp "$O/libashlar-malloc.so" "$tmp/flaky.so"
	cat >"$tmp/build/bench/workload" <<-'END'
		#!/bin/sh
		case $1:$LD_PRELOAD in large:*$VICTIM* | heap:*$VICTIM*) exit 1 ;; esac
		echo 1 1
	END
	chmod +x "$tmp/build/bench/workload"
	VICTIM=flaky bench --peers "flaky=$tmp/flaky.so" --only flaky bound:2
	grep 'large.* failed in a run on flaky' "$tmp/tables/bound.txt"
	equal "$(grep -m1 ^flaky "$tmp/tables/bound.txt" | grep -o ± | wc -l)" 6
	VICTIM=libashlar fails bench --peers "flaky=$tmp/flaky.so" --only flaky bound:2
	grep 'race of workload large failed' "$tmp/err"
	VICTIM=flaky bench --peers "flaky=$tmp/flaky.so" --only flaky scaling:2
	grep 'heap 100.* failed in a run on flaky' "$tmp/tables/scaling.txt"
}
check "bench: a peer that fails loses its cell, and Ashlar ends the run" failing_peer

# Each edit must still match, or a row of the table would compare a build with itself.
mechanisms_can_be_turned_off() {
	PYTHONPATH=userspace-shim/bench python3 -B -c 'from mechanisms import *
assert MECHANISMS and all(edited(m) != (TOP / m.file).read_text() for m in MECHANISMS)'
}
check "bench: each mechanism can be turned off" mechanisms_can_be_turned_off

sharing_is_counted() {
	build_alone "$O/bench/libsharing.so"
	SHARING_REPORT=$tmp/sharing LD_PRELOAD=$O/bench/libsharing.so \
		"$O/bench/workload" parked 8 100
	PYTHONPATH=userspace-shim/bench python3 -B - "$tmp/sharing" <<-'END'
		import json, sys
		from threads import busiest_share

		report = json.load(open(sys.argv[1]))
		assert sum(count for count, _ in report["locks"]) >= 8, report
		assert report["mapping_calls"] and not report["fences"], report
		times = {"cpu_ns": 10_000, "mapping_ns": 500}
		assert busiest_share(times, [[1, 100], [4, 200]]) == 0.1
		assert busiest_share(times, [[1, 100]]) == 0.05
	END
}
check "bench: what threads share is counted" sharing_is_counted

arithmetic() {
	PYTHONPATH=userspace-shim/bench python3 -B - "$tmp" <<-'END'
		import json, pathlib, subprocess, sys
		from xml.etree import ElementTree
		from racing import best_peer
		from tables import ratio_rows

		def match(time: float, memory: float) -> dict[str, dict[str, float]]:
		    return {
		        key: {"ratio": value, "low": value / 1.02, "high": value * 1.02}
		        for key, value in [("time", time), ("memory", memory)]
		    }

		def rounds(*times, method="duel"):
		    sides = [({"cpu": 1, "wall": 2}, {"cpu": t, "wall": 1 / t}) for t in times]
		    samples = [{"baseline": b, "contender": c} for b, c in sides]
		    return {"method": method, "samples": samples}

		field = {"ashlar": rounds(0.5), "even": rounds(0.9), "cold": rounds(0.8, 2, 0.8)}
		assert best_peer(field) == "cold"
		assert best_peer({"ashlar-run": rounds(0.7), "peer": rounds(1.6)}) == "system"
		assert best_peer({"peer": rounds(1.6, method="turns")}) == "peer"

		results = {
		    "a": {"ashlar": match(0.5, 1), "peer": match(0.9, 2)},
		    "b": {"ashlar": match(0.72, 1), "ashlar-run": match(0.7, 1), "peer": match(1.6, 2)},
		}
		assert ratio_rows(results, "time")[1:] == [
		    ["ashlar", "0.500 ±0.010", "0.720 ±0.014", "0.600 ±0.008"],
		    ["ashlar-run", "", "0.700 ±0.014", ""],
		    ["peer", "0.900 ±0.018", "1.600 ±0.032", "1.200 ±0.017"],
		]
		saved, picture = (pathlib.Path(sys.argv[1], name) for name in ("a.json", "a.svg"))
		saved.write_text(json.dumps(results))
		subprocess.run(["userspace-shim/bench/chart.py", "title", saved, picture], check=True)
		words = [node.text for node in ElementTree.parse(picture).iter()]
		assert {"\N{MINUS SIGN}40.0%", "+20.0%", "+100.0%"} <= set(words), words
	END
}
check "bench: means, best peers and the chart follow from the results" arithmetic

split() {
	PYTHONPATH=userspace-shim/bench python3 -B - <<-'END'
		from collections import Counter
		import split as s

		report = """
		  ffff01 clear_page ([kernel.kallsyms])
		  ffff02 do_huge_pmd_anonymous_page ([kernel.kallsyms])
		  ffff03 asm_exc_page_fault ([kernel.kallsyms])

		  ffff04 filemap_map_pages ([kernel.kallsyms])
		  ffff03 asm_exc_page_fault ([kernel.kallsyms])

		  ffff05 zap_pte_range ([kernel.kallsyms])
		  ffff06 do_exit ([kernel.kallsyms])

		  1a _int_malloc (/lib/libc.so.6)

		  2b bin_flush (/opt/static clang)

		  3c freeze (/opt/static clang)
		  1a malloc (/opt/static clang)
		"""
		found = [s.share_of(stack, {"bin_flush"}) for stack in s.stacks(report)]
		assert found == [
		    s.HUGE_FAULTS, s.SMALL_FAULTS, s.START_AND_EXIT, s.ALLOCATOR, s.ALLOCATOR, s.OWN_CODE,
		], found

		sides = {"glibc": Counter(found + [s.OWN_CODE] * 4), s.FLOOR: Counter(found)}
		rows = [line.split()[1:] for line in s.split_table({"job": sides}, 2).splitlines()]
		assert ["glibc", "20.0", "10.0", "10.0", "10.0", "50.0", "100.0"] in rows, rows
		assert ["floor", "0.0", "0.0", "10.0", "10.0", "10.0", "30.0"] in rows, rows
	END
}
check "bench: perf's samples are split by what they were doing" split
