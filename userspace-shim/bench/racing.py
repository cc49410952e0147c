# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Runs "ashlar race" for the benchmark, and combines its results."""

import json
import math
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

JOB_SCRIPT = str(Path(__file__).with_name("job"))
ASHLAR = "ashlar"
ASHLAR_RUN = "ashlar-run"
DEBIAN_PEERS = ["glibc-thp", "jemalloc", "jemalloc-thp", "mimalloc", "tcmalloc"]

# One entry of the "results" that "ashlar race --json" prints, with the race's
# "method" and the number of output bytes "compared".
Match = dict[str, Any]
# Matches by job, then by contender.
Results = dict[str, dict[str, Match]]


@dataclass(frozen=True)
class Ratio:
    """An estimate, and the half-width of its logarithm's 95% interval."""

    value: float
    margin: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ±{self.value * math.sinh(self.margin):.3f}"

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.value / other.value, math.hypot(self.margin, other.margin))


class RaceFailed(SystemExit):
    """Ends the benchmark, unless a part can do without the contender that failed."""

    def __init__(self, title: str, contender: str) -> None:
        super().__init__(f"bench: the race of {title} failed")
        self.contender = contender


def ratio(match: Match, measure: str = "time") -> Ratio:
    score = match[measure]
    return Ratio(score["ratio"], math.log(score["high"] / score["low"]) / 2)


def geometric_mean(ratios: Iterable[Ratio]) -> Ratio:
    """The matches are independent, so their margins add in quadrature."""
    terms = list(ratios)
    return Ratio(
        statistics.geometric_mean(r.value for r in terms),
        math.hypot(*(r.margin for r in terms)) / len(terms),
    )


def contenders_of(results: Results) -> list[str]:
    """Those that ran every job."""
    first = next(iter(results.values()))
    return [name for name in first if all(name in m for m in results.values())]


def overall(results: Results, name: str, measure: str = "time") -> Ratio:
    return geometric_mean(ratio(m[name], measure) for m in results.values())


def fastest(results: Results, peers: Sequence[str]) -> list[str]:
    """The one of these peers with the lowest mean time, if any ran every job."""
    ran = [name for name in contenders_of(results) if name in peers]
    return sorted(ran, key=lambda name: overall(results, name).value)[:1]


def median_ratio(match: Match) -> float:
    clock = "cpu" if match["method"] == "duel" else "wall"
    times = (r["contender"][clock] / r["baseline"][clock] for r in match["samples"])
    return float(statistics.median(times))


def best_peer(matches: dict[str, Match]) -> str:
    """The fastest besides Ashlar, which is "system" if none beats that.

    By its median round: a few rounds on cold huge pages must not rule out a peer.
    """
    times = {"system": 1.0} | {
        name: median_ratio(match)
        for name, match in matches.items()
        if name not in (ASHLAR, ASHLAR_RUN)
    }
    return min(times, key=times.__getitem__)


@dataclass(frozen=True)
class Racer:
    build: Path
    libraries: dict[str, str]  # contenders given by path

    def race(
        self,
        job: str | Sequence[str],
        names: Sequence[str],
        options: Sequence[str],
        baseline: str = "system",
    ) -> dict[str, Match]:
        """Races a job of the job script, or a whole command."""
        argv = [str(self.build / "ashlar"), "race", "--json", *options]
        for name in dict.fromkeys([*names, baseline]):
            if name in self.libraries:
                argv.append(f"--with={name}={self.libraries[name]}")
        argv += [f"--only={','.join(names)}", f"--baseline={baseline}", "--"]
        if isinstance(job, str):
            title, argv = job, [JOB_SCRIPT, job, *argv]
        else:
            title, argv = " ".join([Path(job[0]).name, *job[1:]]), [*argv, *job]
        return self.run(title, names, argv)

    def race_commands(
        self, title: str, commands: dict[str, list[str]], options: Sequence[str]
    ) -> dict[str, Match]:
        """The first of the commands is the baseline."""
        argv = [str(self.build / "ashlar"), "race", "--json", *options]
        argv += [f"--command={n}={shlex.join(c)}" for n, c in commands.items()]
        return self.run(title, list(commands)[1:], argv)

    def run(self, title: str, names: Sequence[str], argv: Sequence[str]) -> dict[str, Match]:
        print(f"Racing {title}: {', '.join(names)}", file=sys.stderr, flush=True)
        done = subprocess.run(argv, stdout=subprocess.PIPE, check=False)
        report = json.loads(done.stdout or "{}")
        if done.returncode:
            raise RaceFailed(title, report.get("failed", ""))
        found = {match["name"]: match for match in report["results"]}
        shared = {key: report[key] for key in ("method", "compared")}
        return {name: found[name] | shared for name in names}
