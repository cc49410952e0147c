# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Where a job's CPU time goes, from perf's samples, and how little it could take."""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from field import JOBS, Bench
from racing import ASHLAR, job_command
from tables import table

ALLOCATOR = "Allocator"
HUGE_FAULTS = "Huge faults"
SMALL_FAULTS = "Small faults"
START_AND_EXIT = "Start, exit"
OWN_CODE = "Own code"
SHARES = [ALLOCATOR, HUGE_FAULTS, SMALL_FAULTS, START_AND_EXIT, OWN_CODE]
FLOOR = "floor"

# The first of these that a sample's kernel stack passes through decides.
KERNEL_FRAMES = {
    START_AND_EXIT: r"do_exit|kernel_clone|do_execveat_common.*",
    HUGE_FAULTS: r"do_huge_pmd_anonymous_page|madvise_collapse",
    SMALL_FAULTS: r"\w*exc_page_fault|el0_[di]a|__\w+_sys_(brk|madvise|mremap|munmap)",
}
LIBC_ALLOCATOR = re.compile(
    r"(__GI_)?_*(libc_|int_|mid_|sys)?(malloc|calloc|realloc|free|memalign)(_\w+)?"
    r"|aligned_alloc|posix_memalign|cfree|unlink_chunk|tcache_\w+|_Z(n[aw]|d[al])\w+"
    r"|alloc_(slot|group|meta)|get_meta|nontrivial_free|enframe"
)

# A frame is its symbol, and the file that it is in.
Stack = list[tuple[str, str]]


def stacks(report: str) -> Iterator[Stack]:
    for sample in report.split("\n\n"):
        if frames := re.findall(r"^\s*[0-9a-f]+ (\S+) \((.*)\)$", sample, re.MULTILINE):
            yield frames


def share_of(stack: Stack, our_symbols: set[str]) -> str:
    symbol, path = stack[0]
    if path.startswith("[kernel"):
        for share, pattern in KERNEL_FRAMES.items():
            if any(re.fullmatch(pattern, name) for name, _ in stack):
                return share
    elif "/ld-linux" in path:
        return START_AND_EXIT
    elif (
        "/libashlar" in path
        or symbol in our_symbols
        or LIBC_ALLOCATOR.fullmatch(re.split("[.@]", symbol)[0])
    ):
        return ALLOCATOR
    return OWN_CODE


def functions_of(archive: Path) -> set[str]:
    """A static program has them beside its own."""
    listing = subprocess.check_output(["nm", "--defined-only", archive], text=True)
    return set(re.findall(r" [Tt] (\S+)", listing))


def sample_together(
    commands: dict[str, list[str]], cpu: int, our_symbols: set[str]
) -> dict[str, Counter[str]]:
    """Runs them at once on one core, as in a duel, so that they meet the same noise."""
    record = ["perf", "record", "-q", "-N", "-ecpu-clock", "-F1000", "-g", "-o"]
    script = ["perf", "script", "--no-demangle", "--no-inline", "-Fip,sym,dso", "-i"]
    counts = {}
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: f"{scratch}/{n}" for n, name in enumerate(commands)}
        running = [
            subprocess.Popen(
                [*record, files[name], "taskset", "-c", str(cpu), *command],
                stdout=subprocess.DEVNULL,
            )
            for name, command in commands.items()
        ]
        if any([process.wait() for process in running]):
            raise SystemExit("bench: perf failed; it needs to sample the kernel")
        for name, file in files.items():
            report = subprocess.check_output([*script, file], text=True)
            counts[name] = Counter(share_of(s, our_symbols) for s in stacks(report))
    return counts


def split_table(results: dict[str, dict[str, Counter[str]]], rounds: int) -> str:
    """A job's first side is its baseline, and its floor gets the heap for nothing."""
    rows = [["Job", "On", *SHARES, "Total"]]
    for job, sides in results.items():
        whole = sum(next(iter(sides.values())).values())
        for side, counts in sides.items():
            free = (ALLOCATOR, HUGE_FAULTS) if side == FLOOR else ()
            shares = [100 * counts[s] * (s not in free) / whole for s in SHARES]
            rows.append([job, side, *(f"{x:.1f}" for x in [*shares, sum(shares)])])
            job = "\\"
    return table(f"CPU time, as a percentage of the first row's total ({rounds} rounds):", rows)


def split(bench: Bench, rounds: int) -> str:
    build = bench.racer.build
    run = [str(build / "ashlar"), "run", "--"]
    always = ["env", "ASHLAR_HUGEPAGES=always"]
    sides = {}
    for job in JOBS:
        command = job_command(job)
        ours = [*run, *command]
        sides[job] = {"glibc": command, ASHLAR: ours, FLOOR: [*always, *ours]}

    # "make bench-toolchain" leaves these.
    static = [build / f"bench/toolchain/linked/{n}/bin/clang++" for n in ("musl-strings", ASHLAR)]
    if all(path.exists() for path in static):
        musl, ours = ([str(path), *sides["clang++"]["glibc"][1:]] for path in static)
        sides["static clang++"] = {"musl": musl, ASHLAR: ours, FLOOR: [*always, *ours]}

    our_symbols = functions_of(build / "libashlar-malloc.a")

    def measure(job: str) -> dict[str, Counter[str]]:
        sums: dict[str, Counter[str]] = {side: Counter() for side in sides[job]}
        for _ in range(rounds):
            counts = sample_together(sides[job], bench.cpus[0], our_symbols)
            for side in sums:
                sums[side] += counts[side]
        return sums

    return split_table({job: measure(job) for job in sides}, rounds)
