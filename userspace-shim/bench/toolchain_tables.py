# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The tables of "make bench-toolchain". In its results, Ashlar is the baseline."""

import statistics
import textwrap

from builds import builds_method
from racing import Match, Ratio, Results, contenders_of, geometric_mean, ratio
from tables import amount, machine, table

MUSL = "musl"
MUSL_STRINGS = "musl-strings"
DEBIAN = "debian"
BEST = "best peer"
KERNEL_BUILD = "tinyconfig"

CHECKS = (
    "All but ``debian`` wrote identical bytes in every job. The kernel that Ashlar's "
    "toolchain built booted in QEMU and ran a program."
)


def ashlar_against(match: Match, measure: str) -> Ratio:
    return Ratio(1, 0) / ratio(match, measure)


def gaps_of(matches: dict[str, Match], measure: str) -> dict[str, Ratio]:
    """The best peer is the allocator that comes nearest in time, or is furthest ahead."""
    gaps = {name: ashlar_against(match, measure) for name, match in matches.items()}
    peers = [name for name in matches if name not in (MUSL, MUSL_STRINGS, DEBIAN)]
    if peers:
        gaps[BEST] = gaps[min(peers, key=lambda name: ratio(matches[name]).value)]
    return gaps


def rows_of(results: Results, measure: str) -> list[list[str]]:
    """There is a row for each job, and a column for each variant."""
    gaps = {job: gaps_of(matches, measure) for job, matches in results.items()}
    names = list(dict.fromkeys(name for found in gaps.values() for name in found))

    def cell(gap: Ratio) -> str:
        return str(gap) if measure == "time" else f"{gap.value:.3f}"

    rows = [["Job", *names, "Ashlar itself"]]
    for job, found in gaps.items():
        own = statistics.median(match[measure]["baseline"] for match in results[job].values())
        rows.append([job, *(cell(found[n]) if n in found else "" for n in names)])
        rows[-1].append(amount(own, measure))
    means = {n: geometric_mean(found[n] for found in gaps.values()) for n in contenders_of(gaps)}
    return [*rows, ["Mean", *(cell(means[n]) if n in means else "" for n in names), ""]]


def method(job: str, matches: dict[str, Match]) -> str:
    counts = sorted({len(match["samples"]) for match in matches.values()})
    rounds = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
    if job == KERNEL_BUILD:
        return f"{job}, {builds_method(counts[0])}"
    if next(iter(matches.values()))["method"] == "duel":
        return f"{job}, CPU time in {rounds} duels"
    return f"{job}, elapsed time in {rounds} rounds of turns"


def report(results: Results, complete: bool) -> str:
    results = {job: matches for job, matches in results.items() if matches}
    if not results:
        return ""
    text = table("Ashlar's time against each variant's:", rows_of(results, "time"))
    text += table("Its peak memory, in the same runs:", rows_of(results, "memory"))
    methods = "; ".join(method(job, matches) for job, matches in results.items())
    notes = f"Methods: {methods}. The means are geometric."
    if complete:
        notes += f" {CHECKS}"
    return f"{text}{textwrap.fill(notes, 80)}\n\n{machine()}\n"
