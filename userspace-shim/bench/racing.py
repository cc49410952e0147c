# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Runs "ashlar race" for the benchmark, and combines its results."""

import json
import math
import shlex
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

JOB_SCRIPT = str(Path(__file__).with_name("job"))
ASHLAR = "ashlar"
ASHLAR_RUN = "ashlar-run"
GLIBC_THP = "glibc-thp"
DEBIAN_PEERS = [GLIBC_THP, "jemalloc", "jemalloc-thp", "mimalloc", "tcmalloc"]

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

    def half_width(self) -> float:
        """Of the estimate's own interval: what follows its ±."""
        return self.value * math.sinh(self.margin)

    def __str__(self) -> str:
        spread = f" ±{self.half_width():.3f}" if self.margin else ""
        return f"{self.value:.3f}{spread}"

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.value / other.value, math.hypot(self.margin, other.margin))


def job_command(job: str) -> list[str]:
    """The words of a job of the job script, whose inputs this prepares."""
    words = subprocess.check_output([JOB_SCRIPT, job, "printf", r"%s\0"], text=True)
    return words.split("\0")[:-1]


def ratio(match: Match, measure: str = "time") -> Ratio:
    """A score with no interval has a margin of 0."""
    score = match[measure]
    return Ratio(score["ratio"], math.log(score.get("high", 1) / score.get("low", 1)) / 2)


def geometric_mean(ratios: Iterable[Ratio]) -> Ratio:
    """The matches are independent, so their margins add in quadrature."""
    terms = list(ratios)
    return Ratio(
        statistics.geometric_mean(r.value for r in terms),
        math.hypot(*(r.margin for r in terms)) / len(terms),
    )


def pooled(*matches: Match) -> Match:
    """Several matches of the same two sides as one, each weighted by its rounds."""
    samples = [sample for match in matches for sample in match["samples"]]
    shares = [(match, len(match["samples"]) / len(samples)) for match in matches]
    whole = matches[0] | {"samples": samples}
    for measure in ("time", "memory"):
        score = {
            key: math.prod(match[measure][key] ** share for match, share in shares)
            for key in ("ratio", "value", "baseline")
        }
        margin = math.hypot(*(ratio(match, measure).margin * share for match, share in shares))
        low, high = (score["ratio"] * math.exp(sign * margin) for sign in (-1, 1))
        whole[measure] = score | {"low": low, "high": high}
    return whole


def contenders_of(results: Mapping[str, Mapping[str, object]]) -> list[str]:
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
    """Runs races. A peer that fails loses its match, and any other failure ends the run."""

    build: Path
    libraries: dict[str, str]  # contenders given by path
    peers: Sequence[str] = ()
    # A sentence for each peer that has failed, for the caller to put under its table.
    failures: list[str] = field(default_factory=list)

    def race(
        self,
        job: str | Sequence[str],
        names: Sequence[str],
        options: Sequence[str],
        baseline: str = "system",
    ) -> dict[str, Match]:
        """Races a job of the job script, or a whole command."""

        def command(entrants: Sequence[str]) -> list[str]:
            argv = [str(self.build / "ashlar"), "race", "--json", *options]
            for name in dict.fromkeys([*entrants, baseline]):
                if name in self.libraries:
                    argv.append(f"--with={name}={self.libraries[name]}")
            argv += [f"--only={','.join(entrants)}", f"--baseline={baseline}", "--"]
            return [JOB_SCRIPT, job, *argv] if isinstance(job, str) else [*argv, *job]

        title = job if isinstance(job, str) else " ".join([Path(job[0]).name, *job[1:]])
        return self.run(title, names, command)

    def race_commands(
        self, title: str, commands: dict[str, list[str]], options: Sequence[str]
    ) -> dict[str, Match]:
        """The first of the commands is the baseline."""
        baseline, *names = commands

        def command(entrants: Sequence[str]) -> list[str]:
            argv = [str(self.build / "ashlar"), "race", "--json", *options]
            return argv + [
                f"--command={n}={shlex.join(commands[n])}" for n in [baseline, *entrants]
            ]

        return self.run(title, names, command)

    def run(
        self, title: str, names: Sequence[str], command: Callable[[Sequence[str]], list[str]]
    ) -> dict[str, Match]:
        """Races again without each peer that fails. If that is the baseline, no match is left."""
        while names:
            print(f"Racing {title}: {', '.join(names)}", file=sys.stderr, flush=True)
            done = subprocess.run(command(names), stdout=subprocess.PIPE, check=False)
            report = json.loads(done.stdout or "{}")
            if not done.returncode:
                found = {match["name"]: match for match in report["results"]}
                shared = {key: report[key] for key in ("method", "compared")}
                return {name: found[name] | shared for name in names}
            failed = report.get("failed")
            if failed not in self.peers:
                sys.exit(f"bench: the race of {title} failed")
            self.failures.append(f"``{title}`` failed in a run on {failed}.")
            names = [name for name in names if name != failed] if failed in names else []
        return {}
