# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Races whole builds, which take too long to run in pairs.

All contenders build at once, on every core. So they meet the same noise, as in a
duel, and are compared by CPU time.
"""

import contextlib
import os
import signal
import statistics
import sys

from field import Bench
from racing import ASHLAR_RUN, GLIBC_THP, Match, Results, job_command
from tables import time_and_memory

BUILDS = ["tinyconfig-clang", "tinyconfig-gcc"]

# The "cpu" seconds and "peak" bytes of each contender in one round.
Round = dict[str, dict[str, float]]


def run_together(title: str, commands: dict[str, list[str]]) -> Round:
    running, samples = {}, {}
    print(f"Building {title}: {', '.join(commands)}", file=sys.stderr, flush=True)
    try:
        for name, argv in commands.items():
            running[os.posix_spawnp(argv[0], argv, os.environ, setpgroup=0)] = name
        while running:
            pid, status, usage = os.wait4(-1, 0)
            name = running.pop(pid)
            if status:
                sys.exit(f"bench: {title} did not build on {name}")
            cpu = usage.ru_utime + usage.ru_stime
            samples[name] = {"cpu": cpu, "peak": usage.ru_maxrss * 1024.0}
    finally:
        for pid in running:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGTERM)
    return samples


def match_of(rounds: list[Round], name: str, baseline: str) -> Match:
    """So few rounds give no confidence interval."""

    def score(key: str) -> dict[str, float]:
        ours, theirs = (
            statistics.geometric_mean(one[side][key] for one in rounds) for side in (name, baseline)
        )
        return {"ratio": ours / theirs, "value": ours, "baseline": theirs}

    samples = [{"baseline": one[baseline], "contender": one[name]} for one in rounds]
    return {"time": score("cpu"), "memory": score("peak"), "samples": samples}


def builds_method(rounds: int) -> str:
    return f"CPU time of {rounds} build{'s' * (rounds > 1)} by all at once"


def build(bench: Bench, rounds: int) -> str:
    wrappers: dict[str, list[str]] = {
        "system": [],
        ASHLAR_RUN: [str(bench.racer.build / "ashlar"), "run", "--"],
        GLIBC_THP: ["env", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"],
    }
    results: Results = {}
    for job in BUILDS:
        commands = {name: [*wrapper, *job_command(job)] for name, wrapper in wrappers.items()}
        measured = [run_together(job, commands) for _ in range(rounds)]
        results[job] = {n: match_of(measured, n, "system") for n in (ASHLAR_RUN, GLIBC_THP)}
    bench.save("build", results)
    bench.draw("build", "Building a tinyconfig Linux kernel", "--each-job")
    return time_and_memory(results, builds_method(rounds))
