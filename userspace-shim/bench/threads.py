# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The parts of "make bench-threads": races on every core, and what threads share."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from operator import itemgetter

from field import Bench
from racing import ASHLAR, JOB_SCRIPT, Match, Ratio, geometric_mean, ratio
from tables import amount, table

TOOLS = ["lld-threads", "thinlto", "mold", "wasm-opt", "clangd"]
WORKLOADS = ["grow", "threads", "pipelines", "heirs"]
COUNTS = [2, 16, 64]
# The allocator-bound programs are short, and so need more rounds for the same margin.
WORKLOAD_ROUNDS_FACTOR = 2

CORES = 128
# What it costs to fetch a lock's cache line, and one of its data, from another socket.
TRANSFER_NS = 200

ONE = Ratio(1, 0)


def command(bench: Bench, name: str, count: int) -> str | Sequence[str]:
    """The job script reads its number of threads from the environment."""
    os.environ["THREADS"] = str(count)
    return name if name in TOOLS else bench.workload(name, count)


def meet(bench: Bench, job: str | Sequence[str], rounds: int) -> dict[str, Match]:
    """Ashlar is the baseline, so that each peer meets it directly."""
    options = ["--turns", "--quiet", f"-n{rounds}"]
    return bench.racer.race(job, ["system", *bench.peers], options, ASHLAR)


def race_table(bench: Bench, caption: str, names: list[str], rounds: int) -> str:
    rivals = ["system", *bench.peers]
    rows = [["Program", "Threads", "glibc", *bench.peers, "Best peer", "Memory", "glibc's"]]
    gaps: dict[str, list[Ratio]] = {rival: [] for rival in [*rivals, "best"]}
    results = {}
    for name in names:
        for count in COUNTS:
            matches = results[f"{name} {count}"] = meet(bench, command(bench, name, count), rounds)
            ours = {rival: ONE / ratio(match) for rival, match in matches.items()}
            ours["best"] = max(ours.values(), key=lambda gap: gap.value)
            for rival, gap in ours.items():
                gaps[rival].append(gap)
            memory = matches["system"]["memory"]
            cells = [f"{ours[r].value:.2f}" if r in ours else "failed" for r in rivals]
            sizes = [amount(memory["baseline"] * by, "memory") for by in (1, memory["ratio"])]
            rows.append([name, str(count), *cells, str(ours["best"]), *sizes])
    bench.save(f"threads-{names[0]}", results)
    means = [f"{geometric_mean(gaps[r]).value:.3f}" if gaps[r] else "" for r in rivals]
    rows.append(["Geometric mean", "", *means, str(geometric_mean(gaps["best"])), "", ""])
    return table(f"{caption} ({rounds} rounds of turns):", rows)


def thread_tools(bench: Bench, rounds: int) -> str:
    return race_table(bench, "Ashlar's elapsed time against each allocator's", TOOLS, rounds)


def thread_programs(bench: Bench, rounds: int) -> str:
    caption = "The same for the allocator-bound programs"
    return race_table(bench, caption, WORKLOADS, WORKLOAD_ROUNDS_FACTOR * rounds)


def busiest_share(report: dict[str, int], locks: list[list[int]]) -> float:
    """The share of the program's CPU time for which its busiest lock would be held."""
    holds = [held + TRANSFER_NS * count for count, held in locks]
    return max([*holds, report["mapping_ns"]]) / report["cpu_ns"]


def sharing_row(bench: Bench, name: str, count: int) -> list[str]:
    job = command(bench, name, count)
    with tempfile.NamedTemporaryFile("r") as output:
        probe = f"LD_PRELOAD={bench.racer.build}/bench/libsharing.so"
        wrapper = ["env", probe, f"SHARING_REPORT={output.name}"]
        argv = [JOB_SCRIPT, job, *wrapper] if isinstance(job, str) else [*wrapper, *job]
        subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        report = max(map(json.loads, output), key=itemgetter("cpu_ns"))
    locks = report["locks"]
    return [
        name,
        f"{report['cpu_ns'] / 1e6:.0f}",
        str(sum(taken for taken, _ in locks)),
        f"{max(held for _, held in locks) / 1e6:.2f}",
        str(report["mapping_calls"]),
        f"{report['mapping_ns'] / 1e6:.2f}",
        str(report["fences"]),
        f"{CORES * busiest_share(report, locks):.0%}",
    ]


def sharing(bench: Bench, _rounds: int) -> str:
    count = COUNTS[-1]
    heading = ["Program", "CPU, ms", "Spinlocks", "Busiest, ms", "Mapping calls", "Their ms"]
    rows = [[*heading, "Fences", f"Load at {CORES} cores"]]
    rows += [sharing_row(bench, name, count) for name in [*TOOLS, *WORKLOADS]]
    return table(
        f"What {count} threads share in one run. The last column is an estimate: the share "
        f"of the time for which the busiest lock would be held if {CORES} cores ran the same "
        f"work, with {TRANSFER_NS} ns added to each hold of a spinlock for moving cache lines. "
        "Mapping calls count as holds of the kernel's mmap_lock. Near 100%, that lock would "
        "set the pace.",
        rows,
    )
