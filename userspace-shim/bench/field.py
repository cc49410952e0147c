# SPDX-License-Identifier: GPL-2.0 OR MIT
"""What every part of "make bench" works with: the contenders, cores and results."""

import json
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from racing import ASHLAR, Match, Racer, Results, fastest

JOBS = ["kernel", "clang++", "g++", "lld", "opt"]


@dataclass(frozen=True)
class Bench:
    racer: Racer
    tables: Path
    peers: list[str]
    chosen: bool  # the user named the peers, so every part races them all
    cpus: list[int]  # where warm duels run

    def everyone(self) -> list[str]:
        return [ASHLAR, *self.peers]

    def finalists(self) -> list[str]:
        """For the slow parts: Ashlar, and the best peer of the warm race."""
        if self.chosen:
            return self.everyone()
        return [ASHLAR, *fastest(self.load("warm"), self.peers)]

    def workload(self, *arguments: object) -> list[str]:
        return [str(self.racer.build / "bench/workload"), *map(str, arguments)]

    def save(self, part: str, results: Results) -> Results:
        (self.racer.build / f"bench/{part}.json").write_text(json.dumps(results))
        return results

    def draw(self, part: str, title: str, *options: str) -> None:
        """Draws the results that a part has saved, into PART.svg beside its table."""
        results, picture = self.racer.build / f"bench/{part}.json", self.tables / f"{part}.svg"
        subprocess.run(
            [Path(__file__).with_name("chart.py"), *options, title, results, picture], check=True
        )

    def load(self, part: str) -> Results:
        path = self.racer.build / f"bench/{part}.json"
        if not path.exists():
            sys.exit(f"bench: run the part '{part}' first; it finds the best peers")
        results: Results = json.loads(path.read_text())
        return results

    def duels(self, card: Sequence[tuple[str, str, str]], rounds: int) -> Results:
        """Runs warm matches, each a (job, contender, baseline), one on each core."""
        idle: SimpleQueue[int] = SimpleQueue()
        for cpu in self.cpus:
            idle.put(cpu)

        def run(job: str, name: str, baseline: str) -> dict[str, Match]:
            cpu = idle.get()
            options = ["--duel", "--quiet", f"--cpu={cpu}", f"-n{rounds}"]
            try:
                return self.racer.race(job, [name], options, baseline)
            finally:
                idle.put(cpu)

        results: Results = {}
        with ThreadPoolExecutor(len(self.cpus)) as pool:
            matches = pool.map(lambda entry: run(*entry), card)
            for (job, _, _), match in zip(card, matches, strict=True):
                results.setdefault(job, {}).update(match)
        return results

    def duel_method(self, rounds: int) -> str:
        crowd = f", {len(self.cpus)} cores racing" if len(self.cpus) > 1 else ""
        return f"CPU time, {rounds} duels{crowd}"
