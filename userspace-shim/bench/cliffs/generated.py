# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Draws workloads from a seed. "cliffs-workload --help" explains their words."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from .running import IDLE_SECONDS, Subject, workload

KIB = 1 << 10
MIB = 1 << 20
PAGE = 4 * KIB

# Sizes at which the allocator changes its ways.
THRESHOLDS = [
    *range(16, 256 + 1, 16),
    *(kib * KIB for kib in (4, 32, 128, 256)),
    *(mib * MIB for mib in (1, 2, 4, 32, 64)),
]

MAX_TOUCHED = 320 * MIB
MAX_UNTOUCHED = 2048 * MIB
MAX_BLOCKS = 1_000_000

# A rough model of glibc in nanoseconds, which only serves to make workloads about as long
# as BUDGET. It is not measured, so that a seed draws the same ones on every machine.
BUDGET = 200e6
PER_BLOCK = 70
PER_MISS = 250
PER_FRESH_BYTE = 0.6
PER_REUSED_BYTE = 0.08
PER_MAPPING = 15e3
PER_WAKEUP = 10e3
PER_THREAD = 80e3


def spell(size: int) -> str:
    for unit, letter in (MIB, "M"), (KIB, "K"):
        if size and size % unit == 0:
            return f"{size // unit}{letter}"
    return str(size)


@dataclass
class Phase:
    words: dict[str, str | int] = field(default_factory=dict)
    size: float = 0  # the mean
    touched: float = 0  # of that
    calls: float = 1  # a block
    blocks: int = 1
    threads: int = 0
    largest: float = 0

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.words.items())

    def resident(self) -> float:
        """A block's bytes in the pages that its writes and glibc's header touch."""
        return min(self.size, self.touched + PAGE)

    def block_cost(self, reused: bool) -> float:
        """glibc maps the largest blocks anew each time."""
        cost = self.calls * (PER_BLOCK + (PER_MISS if self.blocks > 20_000 else 0))
        cost += min(self.calls - 1, 8) * self.size * PER_REUSED_BYTE
        if max(self.size, self.largest) >= 30 * MIB:
            return cost + PER_MAPPING + self.resident() * PER_FRESH_BYTE
        if self.words.get("call") == "calloc":
            cost += self.size * PER_REUSED_BYTE
        if self.size > PAGE and self.blocks > 100:
            cost += 4 * PER_MISS
        if reused:
            return cost + self.touched * PER_REUSED_BYTE
        return cost + self.resident() * PER_FRESH_BYTE

    def round_cost(self) -> float:
        """glibc gives back the top of a heap of many blocks."""
        reused = self.blocks == 1 or self.blocks * self.size < 128 * KIB
        if self.size > 128 * KIB and (self.threads or "creep" in self.words):
            reused = False
        cost = self.blocks * self.block_cost(reused)
        if "handoff" in self.words:
            cost += 2 * (self.threads + 1) * PER_WAKEUP
        if self.words.get("life") == "round":
            cost += self.threads * PER_THREAD
        return cost


class Draw(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def spread(self, low: float, high: float) -> int:
        """Even in the logarithm."""
        return round(math.exp(self.uniform(math.log(low), math.log(max(low, high)))))

    def size(self, low: int, high: int) -> int:
        """Mostly at or beside a threshold. The crowd of small ones counts as a few."""
        near = [size for size in THRESHOLDS if low <= size <= high]
        if not near or self.chance(0.25):
            return self.spread(low, high)
        edge: int = self.choices(near, [1 if size < 256 else 4 for size in near])[0]
        return edge + self.choice([0, 0, 1, 1, -1, -8, edge // 16, -edge // 16])

    def sizes(self, phase: Phase, low: int, high: int) -> None:
        shape = self.choice(["one", "one", "one", "list", "range"])
        picked = sorted({self.size(low, high) for _ in range(1 if shape == "one" else 3)})
        if shape == "range" and len(picked) > 1:
            first, last = picked[:2]
            phase.words["size"] = f"{spell(first)}..{spell(last)}"
            phase.size = (last - first) / math.log(last / first)
        else:
            phase.words["size"] = ",".join(map(spell, picked))
            phase.size = sum(picked) / len(picked)
        phase.touched, phase.largest = phase.size, picked[-1]

    def call(self, phase: Phase) -> None:
        call = self.choices(["malloc", "calloc", "aligned"], [6, 2, 1])[0]
        if call != "malloc":
            phase.words["call"] = call
        if call == "aligned":
            aligns = [32, 64, 256, PAGE, 64 * KIB, 2 * MIB]
            align = self.choice([a for a in aligns if a <= 64 * phase.size] or [32])
            phase.words["align"] = spell(align)
            phase.size = max(phase.size, align)

    def touch_part(self, phase: Phase) -> None:
        shape = self.choice(["bytes", "share", "stride"])
        if shape == "stride" and phase.size > 4 * PAGE:
            stride = self.choice([s for s in (2 * PAGE, 64 * KIB, 2 * MIB) if s < phase.size])
            phase.words["stride"] = spell(stride)
            phase.touched = phase.size / stride * PAGE
            return
        if shape == "share":
            percent = self.choice([1, 5, 25, 50, 75])
            phase.words["touch"] = f"{percent}%"
            phase.touched = phase.size * percent / 100
        else:
            length = self.choice([0, 1, 64, PAGE, 3 * PAGE])
            phase.words["touch"] = spell(length)
            phase.touched = min(phase.size, length)
        if self.chance(0.3):
            phase.words["at"] = "tail"

    def blocks(self, low: int = 8, high: int = 64 * MIB, partly: float = 0.25) -> Phase:
        """A phase with its kind of block, but not yet their number."""
        phase = Phase()
        self.sizes(phase, low, high)
        self.call(phase)
        if self.chance(partly):
            self.touch_part(phase)
        return phase

    def fill(self, phase: Phase, low: int, high: int = MAX_TOUCHED) -> None:
        """Enough blocks to make between low and high bytes resident."""
        count = self.spread(low, high) / phase.resident()
        self.count(phase, min(count, MAX_UNTOUCHED / phase.size, MAX_BLOCKS / phase.calls))

    def count(self, phase: Phase, count: float) -> None:
        phase.words["blocks"] = phase.blocks = max(1, int(float(f"{count:.2g}")))

    def order(self, phase: Phase) -> None:
        phase.words["free"] = self.choice(["same", "reverse", "random", "stripes"])
        if phase.words["free"] == "stripes":
            phase.words["stripe"] = self.spread(1, phase.blocks / 8)

    def share_out(self, phase: Phase, probability: float = 0.25, handoff: bool = True) -> None:
        if not self.chance(probability):
            return
        threads = self.choice([1, 2, 2, 4, 8, 32, 128, 256, 512])
        phase.words["threads"] = phase.threads = min(threads, phase.blocks)
        if handoff and self.chance(0.5):
            phase.words["handoff"] = self.choice(["ring", "to-main", "from-main"])
        if self.chance(0.6):
            phase.words["life"] = self.choice(["round", "parked", "parked"])

    def repeat(self, phase: Phase, budget: float = BUDGET, extra: float = 0) -> int:
        rounds = max(1, int(float(f"{budget / (phase.round_cost() + extra):.2g}")))
        phase.words["rounds"] = rounds
        return rounds

    def scratch(self) -> list[Phase]:
        """A few small objects and a buffer, over and over."""
        phase = self.blocks(high=PAGE)
        self.count(phase, self.spread(1, 200))
        self.share_out(phase, handoff=False)
        size = self.size(PAGE, 64 * MIB)
        percent = self.choice([0, 0, 10, 100])
        phase.words["scratch"] = spell(size)
        if percent:
            phase.words["scratch-touch"] = f"{percent}%"
            if phase.threads:
                phase.words["threads"] = phase.threads = min(phase.threads, MAX_TOUCHED // size)
        buffer = Phase(size=size, touched=size * percent / 100)
        self.repeat(phase, extra=buffer.block_cost(reused=True) * max(1, phase.threads))
        return [phase]

    def churn(self) -> list[Phase]:
        """A steady heap whose blocks are replaced at random."""
        phase = self.blocks()
        self.fill(phase, 16 * KIB, 128 * MIB)
        self.share_out(phase, handoff=False)
        phase.words["churn"] = int(float(f"{BUDGET / phase.block_cost(reused=True):.2g}")) or 1
        if self.chance(0.5):
            phase.words["free"] = "none"
        return [phase]

    def rounds(self, threaded: float = 0.1) -> list[Phase]:
        """A heap that is built and freed, again and again."""
        phase = self.blocks()
        self.fill(phase, 64 * KIB)
        self.order(phase)
        self.share_out(phase, threaded)
        if self.chance(0.3):
            phase.words["pin"] = spell(self.size(16, 32 * KIB))
        rounds = phase.words["rounds"] = max(2, self.repeat(phase))
        if self.chance(0.1):
            phase.words |= {"trim": "rounds", "rounds": min(rounds, 2000 // max(1, phase.threads))}
        elif rounds <= 10 and self.chance(0.2):
            phase.words["pause"] = self.choice([20, 100])
        return [phase]

    def threads(self) -> list[Phase]:
        return self.rounds(threaded=1)

    def pool(self) -> list[Phase]:
        """Hundreds of threads that each want a little."""
        phase = self.blocks(high=32 * KIB)
        threads = self.choice([64, 128, 256, 512])
        self.count(phase, threads * self.spread(1, min(200, 256 * KIB / phase.size)))
        phase.words |= {"threads": threads, "life": "parked", "free": self.choice(["none", "same"])}
        return [phase]

    def sparse(self) -> list[Phase]:
        """Large blocks that are hardly used."""
        phase = self.blocks(low=32 * KIB, partly=1)
        self.fill(phase, MIB, 128 * MIB)
        self.share_out(phase, 0.1)
        if self.chance(0.5):
            phase.words["free"] = "none"
        else:
            self.repeat(phase)
        return [phase]

    def creep(self) -> list[Phase]:
        """Each round's blocks are a little too large for the holes of the last."""
        phase = self.blocks(high=32 * MIB)
        growth = phase.size * self.choice([0.25, 1, 3])
        phase.touched *= 1 + growth / phase.size
        phase.size += growth
        self.fill(phase, 64 * KIB, 32 * MIB)
        self.order(phase)
        phase.words["creep"] = 0
        rounds = max(4, min(self.repeat(phase), int(growth)))
        phase.words |= {"rounds": rounds, "creep": math.ceil(growth / rounds)}
        if self.chance(0.3):
            phase.words["pin"] = 64
        return [phase]

    def growth(self) -> list[Phase]:
        """One block or many that grow by realloc(), or are cut down by it."""
        phase = Phase()
        alone = self.chance(0.4)
        self.sizes(phase, *((128 * KIB, 160 * MIB) if alone else (64, 4 * MIB)))
        size = int(phase.size)
        start = self.spread(8, size / 2)
        if self.chance(0.15) and not alone:
            start, step = size * self.choice([2, 4, 16]), ""
            phase.calls, phase.size, phase.touched = 2, start, start
        elif self.chance(0.5):
            percent = self.choice([12, 25, 50, 100])
            step, phase.calls = f"{percent}%", 2 + math.log(size / start, 1 + percent / 100)
        else:
            phase.calls = self.spread(4, 20_000 if alone else 32)
            step = spell(math.ceil(size / phase.calls))
        phase.words |= {"call": "realloc", "from": spell(start)} | ({"step": step} if step else {})
        if self.chance(0.2):
            phase.words["touch"] = self.choice(["1", "25%"])
        if not alone:
            self.fill(phase, MIB, 96 * MIB)
            phase.words["grow"] = self.choice(["together", "singly"])
            self.order(phase)
            self.share_out(phase, 0.15)
        self.repeat(phase)
        return [phase]

    def phases(self, survivors: bool = False) -> list[Phase]:
        """Heaps of one size after another, each of which could reuse the last one's memory."""
        count = self.randint(1 if survivors else 2, 5)
        heap = self.spread(8 * MIB, MAX_TOUCHED / count)
        high = self.choice([256, 32 * KIB, 4 * MIB])
        keep = self.choice([0, 3, 10, 100, 1000, 10_000])
        threaded = self.choice([0, 0, 0.7])
        phases = [self.blocks(high=high, partly=0.1) for _ in range(count)]
        for phase in phases:
            self.fill(phase, heap, heap)
            self.count(phase, min(phase.blocks, MAX_BLOCKS / count))
            self.order(phase)
            self.share_out(phase, threaded)
            if survivors and keep:
                phase.words["keep"] = keep
            elif survivors:
                phase.words |= {"free": "half", "stripe": self.spread(1, phase.blocks / 8)}
        return phases

    def survivors(self) -> list[Phase]:
        return self.phases(survivors=True)

    def words(self) -> str:
        kinds: list[Callable[[], list[Phase]]] = [
            *(self.scratch, self.churn, self.rounds, self.threads) * 3,
            *(self.growth, self.phases, self.survivors) * 3,
            *(self.sparse, self.creep) * 2,
            self.pool,
        ]
        phases = self.choice(kinds)()
        # What a program did before must not lead the allocator astray.
        if self.chance(0.25):
            before = self.blocks(high=4 * MIB)
            self.fill(before, MIB, 128 * MIB)
            before.words["free"] = self.choice(["none", "none", "same"])
            phases.insert(0, before)
        if self.chance(0.04):
            phases[-1].words["idle"] = IDLE_SECONDS
        elif self.chance(0.25):
            phases[-1].words.setdefault("trim", "end")
        return " then ".join(map(str, phases))


def generated(seed: int, count: int) -> list[Subject]:
    """A workload depends on its seed and number alone, which make its name."""
    names = (f"{seed}.{number}" for number in range(1, count + 1))
    return [workload(name, "generated", Draw(name).words()) for name in names]
