# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The bounds, and how often a program runs before it is held to be over one."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from .running import GLIBC, JEMALLOC, MIMALLOC, Allocator, Run, RunFailed, Runner, Subject


@dataclass(frozen=True)
class Bounds:
    """Multiples of glibc's figures."""

    time: float
    memory: float
    slack_mib: int


REAL_BOUNDS = Bounds(1.02, 1.15, 8)
NAMED_BOUNDS = Bounds(1.5, 1.5, 16)
# A generated program must also be behind both jemalloc and mimalloc to be over these.
GENERATED_BOUNDS = Bounds(3, 3, 8)
BOUNDS = {"real": REAL_BOUNDS, "generated": GENERATED_BOUNDS}

# Starting a process varies by about this much.
TIME_FLOOR_MS = 5
LATENCY_MS = 10

# The figures that make up each measure.
MEASURES = {"time": ["time"], "memory": ["peak", "trimmed", "idle"], "latency": ["latency"]}
# A figure that is over its bound is taken again, until it has been so in most of this many.
TURNS = {"time": 7, "memory": 3, "latency": 5}


@dataclass(frozen=True)
class Score:
    figure: str
    value: float
    limit: float
    # The same figure on other allocators.
    others: dict[str, float]
    note: str = ""

    @property
    def load(self) -> float:
        return self.value / self.limit

    @property
    def over(self) -> bool:
        return self.value > self.limit


def limit_of(subject: Subject, figure: str, others: dict[str, float]) -> float:
    """mimalloc is among the others only where the peers may excuse a figure."""
    bounds = BOUNDS.get(subject.part, NAMED_BOUNDS)
    reference = others[GLIBC.name]
    if figure == "idle":
        reference = min(reference, others[JEMALLOC.name])
    if figure == "time":
        limit = bounds.time * reference + TIME_FLOOR_MS
    else:
        limit = bounds.memory * reference + bounds.slack_mib
    if MIMALLOC.name not in others:
        return limit
    peers = others[JEMALLOC.name], others[MIMALLOC.name]
    return max(limit, max(peers) if subject.part == "generated" else min(peers))


class Trial:
    """All that is known of one subject."""

    def __init__(
        self, runner: Runner, subject: Subject, allocator: Allocator, measures: list[str]
    ) -> None:
        self.runner = runner
        self.subject = subject
        self.allocator = allocator
        self.measures = measures
        self.scores: dict[str, list[Score]] = defaultdict(list)
        self.failure: RunFailed | None = None
        # What the kernel could have taken back as the program ended.
        self.lazy_mib = 0.0

    def run_all(self, allocators: list[Allocator]) -> dict[str, Run]:
        with ThreadPoolExecutor(len(allocators) if self.subject.idle else 1) as pool:
            runs = pool.map(lambda allocator: self.runner.run(self.subject, allocator), allocators)
            return {allocator.name: run for allocator, run in zip(allocators, runs, strict=True)}

    @cached_property
    def size_class_peers(self) -> dict[str, Run]:
        return self.run_all([JEMALLOC, MIMALLOC])

    def score(self, figure: str, value: float, runs: dict[str, Run]) -> Score:
        subject = self.subject
        others = {name: run.figures[figure] for name, run in runs.items()}
        excusable = subject.part == "generated" or (subject.survivors and figure != "time")
        if excusable and value > limit_of(subject, figure, others):
            others |= {name: run.figures[figure] for name, run in self.size_class_peers.items()}
        return Score(figure, value, limit_of(subject, figure, others), others)

    def compare(self) -> None:
        """One turn each, which gives both time and memory."""
        allocators = [GLIBC, self.allocator, *([JEMALLOC] if self.subject.idle else [])]
        runs = self.run_all(allocators[:: -1 if self.turns("time") % 2 else 1])
        ours = runs.pop(self.allocator.name).figures
        self.lazy_mib = ours.get("lazy", 0)
        self.scores["time"].append(self.score("time", ours["time"], runs))
        for figure in MEASURES["memory"]:
            if figure in ours and "memory" in self.measures:
                self.scores[figure].append(self.score(figure, ours[figure], runs))

    def time_calls(self) -> None:
        run = self.runner.run(self.subject, self.allocator, time_calls=True)
        score = Score("latency", run.figures["latency"], LATENCY_MS, {}, run.slowest_call)
        self.scores["latency"].append(score)

    def turns(self, measure: str) -> int:
        return len(self.scores[MEASURES[measure][0]])

    def medians(self, measure: str) -> list[Score]:
        """For each figure, the turn that is in the middle by its share of the limit."""
        if self.failure or measure not in self.measures:
            return []
        ranked = (sorted(self.scores[f], key=lambda s: s.load) for f in MEASURES[measure])
        return [scores[(len(scores) - 1) // 2] for scores in ranked if scores]

    def worst(self, measure: str) -> Score | None:
        scores = self.medians(measure)
        return max(scores, key=lambda score: score.load) if scores else None

    def over(self, measure: str) -> bool:
        return any(score.over for score in self.medians(measure))

    def in_doubt(self, measure: str) -> bool:
        """Whether at least half of the turns so far are over, but too few to hold up."""
        for figure in MEASURES[measure]:
            over = sum(score.over for score in self.scores[figure])
            if over and self.turns(measure) <= 2 * over < TURNS[measure]:
                return True
        return False

    def settle(self, measures: list[str], at_least: int = 1) -> "Trial":
        try:
            # More turns for one measure can put the other in doubt.
            while wanted := [m for m in measures if self.turns(m) < at_least] + [
                m for m in self.measures if self.in_doubt(m)
            ]:
                if wanted[0] == "latency":
                    self.time_calls()
                else:
                    self.compare()
        except RunFailed as failure:
            self.failure = failure
        return self
