# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The part of "make bench" that races the allocator-bound programs."""

from functools import cache

from field import Bench
from racing import (
    ASHLAR,
    Match,
    Ratio,
    Results,
    best_peer,
    fastest,
    geometric_mean,
    ratio,
)
from tables import time_and_memory

THREADED = ["producer-consumer", "short-threads", "orphans"]
WORKLOADS = ["pairs", "mixed", *THREADED, "large", "vectors"]
DIRECT_ROUNDS_FACTOR = 4


def bound(bench: Bench, rounds: int) -> str:
    @cache
    def race(workload: str, name: str, baseline: str, count: int) -> dict[str, Match]:
        # Threads need every core, and turns need more rounds than duels do.
        duels, turns = ["--duel", f"-n{count}"], ["--turns", f"-n{2 * count}"]
        options = turns if workload in THREADED else duels
        return bench.racer.race(bench.workload(workload), [name], options, baseline)

    def first_gap(workload: str, rival: str) -> Ratio:
        """If a rival fails only in the direct match, the first ones still place it."""
        return ratio(results[workload][ASHLAR]) / ratio(results[workload][rival])

    def direct_row(title: str, rivals: dict[str, str]) -> list[str]:
        """glibc's own time drifts between matches, so peers are met directly."""
        count = DIRECT_ROUNDS_FACTOR * rounds
        met = {w: race(w, ASHLAR, rival, count) for w, rival in rivals.items()}
        bench.save(f"bound-{title.replace(' ', '-')}", met)
        gaps = [ratio(met[w][ASHLAR]) if met[w] else first_gap(w, rivals[w]) for w in rivals]
        return [f"ashlar / {title}", *map(str, gaps), str(geometric_mean(gaps))]

    results: Results = {workload: {} for workload in WORKLOADS}
    for workload, matches in results.items():
        for name in bench.everyone():
            matches.update(race(workload, name, "system", rounds))
    bench.save("bound", results)
    rows = [direct_row("best peer", {w: best_peer(results[w]) for w in WORKLOADS})]
    for leader in fastest(results, bench.peers):
        rows.append(direct_row(leader, dict.fromkeys(WORKLOADS, leader)))
    method = (
        f"{rounds} duels, or {2 * rounds} rounds of turns for threads; "
        f"{DIRECT_ROUNDS_FACTOR} times as many in the direct matches"
    )
    return time_and_memory(results, method, rows)
