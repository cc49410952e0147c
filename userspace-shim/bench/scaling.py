# SPDX-License-Identifier: GPL-2.0 OR MIT
"""How time and memory grow with the heap, and with the number of threads."""

import statistics
import subprocess

from field import Bench
from racing import Match, Results
from tables import table

HEAP_THOUSANDS = [100, 1000]
THREAD_COUNTS = [1, 4, 16, 64]
PARKED_THREADS = 256
PARKED_BLOCKS = [1, 100]


def typical(matches: dict[str, Match], key: str) -> dict[str, float]:
    """The median "cpu" or "peak" of glibc and of each contender."""
    rounds = [r for match in matches.values() for r in match["samples"]]
    return {"glibc": statistics.median(r["baseline"][key] for r in rounds)} | {
        name: statistics.median(r["contender"][key] for r in match["samples"])
        for name, match in matches.items()
    }


def scaling(bench: Bench, rounds: int) -> str:
    results: Results = {}

    def measure(
        names: list[str], *arguments: object
    ) -> tuple[dict[str, float], dict[str, float], int]:
        """CPU nanoseconds a block and peak bytes by allocator, and live bytes."""
        command = bench.workload(*arguments)
        blocks, live = map(int, subprocess.check_output(command).split())
        matches = bench.racer.race(command, names, ["--turns", f"-n{rounds}"])
        results[" ".join(command[1:])] = matches
        cpu = typical(matches, "cpu")
        each = {name: cpu[name] * 1e9 / max(blocks, 1) for name in cpu}
        return each, typical(matches, "peak"), live

    def by_allocator(caption: str, columns: dict[str, dict[str, str]]) -> str:
        names = max(columns.values(), key=len)
        rows = [[name, *(c.get(name, "") for c in columns.values())] for name in names]
        return table(caption, [["Allocator", *columns], *rows])

    def by_threads(workload: str) -> dict[str, dict[str, str]]:
        columns = {}
        for count in THREAD_COUNTS:
            each, peak, _ = measure(bench.finalists(), workload, count)
            columns[f"{count} thread{'s' * (count > 1)}"] = {
                n: f"{each[n]:.1f} ns, {peak[n] / 2**20:.1f} MiB" for n in each
            }
        return columns

    heaps, parked = {}, {}
    for thousands in HEAP_THOUSANDS:
        each, peak, live = measure(bench.finalists(), "heap", thousands)
        heaps[f"{live / 2**20:.0f} MiB live"] = {
            n: f"{each[n]:.0f} ns, {peak[n] / live:.2f}" for n in each
        }
    crowd, shared = by_threads("crowd"), by_threads("threads")
    _, bare, _ = measure(bench.everyone(), "parked", PARKED_THREADS, 0)
    for count in PARKED_BLOCKS:
        _, peak, live = measure(bench.everyone(), "parked", PARKED_THREADS, count)
        per_thread = PARKED_THREADS * 1024
        parked[f"{count} block{'s' * (count > 1)}, {live / per_thread:.1f} KiB"] = {
            n: f"{(peak[n] - bare[n]) / per_thread:.0f} KiB" for n in peak if n in bare
        }
    bench.save("scaling", results)
    return (
        by_allocator(
            "A growing heap: CPU time for each block allocated, written and freed, "
            f"and peak memory over live bytes (medians of {rounds} rounds of turns):",
            heaps,
        )
        + by_allocator(
            "Threads that each keep 1,024 blocks and replace 1.6 million: "
            "CPU time for each block, and peak memory:",
            crowd,
        )
        + by_allocator("The same, with 6.4 million shared among the threads:", shared)
        + by_allocator(
            f"Resident memory for each of {PARKED_THREADS} threads that hold some "
            "blocks, beyond that of a thread which never allocates:",
            parked,
        )
    )
