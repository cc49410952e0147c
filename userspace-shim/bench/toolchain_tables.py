# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The tables of "make bench-toolchain"."""

import statistics
import textwrap

from racing import ASHLAR, Match, Results, contenders_of
from tables import amount, cell, machine, table

MUSL = "musl"
DEBIAN = "debian"
KERNEL_BUILD = "tinyconfig"

CHECKS = (
    "``debian`` is Debian's own clang-19 and ld.lld-19, which are built differently "
    "and run on glibc. All the others are the same objects, linked with another "
    "allocator, and they wrote identical bytes in every job. The kernel that "
    "``ashlar`` built booted in QEMU and ran a program."
)


def mean(results: Results, name: str, measure: str) -> float:
    ratios = (matches[name][measure]["ratio"] for matches in results.values())
    return statistics.geometric_mean(ratios)


def figure(match: Match | None, measure: str) -> str:
    if not match:
        return ""
    score = match[measure]
    return cell(match, measure) if "low" in score else f"{score['ratio']:.3f}"


def against_musl(results: Results, measure: str) -> list[list[str]]:
    rows = [["Variant", *results, "Geometric mean"]]
    for name in dict.fromkeys(name for matches in results.values() for name in matches):
        cells = [figure(matches.get(name), measure) for matches in results.values()]
        overall = f"{mean(results, name, measure):.3f}" if all(cells) else ""
        rows.append([name, *cells, overall])
    own = (
        statistics.median(match[measure]["baseline"] for match in matches.values())
        for matches in results.values()
    )
    return [*rows, ["musl itself", *(amount(value, measure) for value in own), ""]]


def against_others(results: Results) -> list[list[str]]:
    rows = [["Ashlar against", "Time", "Peak memory"]]
    for name in [MUSL, *(name for name in contenders_of(results) if name != ASHLAR)]:
        ratios = (
            mean(results, ASHLAR, m) / (1 if name == MUSL else mean(results, name, m))
            for m in ("time", "memory")
        )
        rows.append([name, *(f"{ratio:.3f}" for ratio in ratios)])
    return rows


def method(job: str, matches: dict[str, Match]) -> str:
    counts = sorted({len(match["samples"]) for match in matches.values()})
    rounds = " or ".join(map(str, counts))
    if job == KERNEL_BUILD:
        builds = "build" if counts == [1] else "builds"
        return f"{job}, CPU time of {rounds} {builds} by all variants at once"
    if next(iter(matches.values()))["method"] == "duel":
        return f"{job}, CPU time in {rounds} duels"
    return f"{job}, elapsed time in {rounds} rounds of turns"


def report(results: Results, complete: bool) -> str:
    results = {job: matches for job, matches in results.items() if matches}
    if not results:
        return ""
    text = table("Time against musl's malloc:", against_musl(results, "time"))
    text += table("Peak memory, in the same runs:", against_musl(results, "memory"))
    if ASHLAR in contenders_of(results):
        text += table("The quotients of those means:", against_others(results))
    methods = "; ".join(method(job, matches) for job, matches in results.items())
    notes = f"Methods: {methods}. Margins are 95% confidence intervals."
    if complete:
        notes += f" {CHECKS}"
    return f"{text}{textwrap.fill(notes, 80)}\n\n{machine()}\n"
