# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Gives bench-cliffs' judge scripted figures."""

from itertools import cycle

from cliffs.judging import Trial
from cliffs.running import Allocator, Run, workload


class Script:
    def __init__(self, figure, values):
        self.figure = figure
        self.values = {name: cycle(turns) for name, turns in values.items()}

    def run(self, subject, allocator, time_calls=False):
        figures = {"time": 1, "peak": 1, self.figure: next(self.values[allocator.name])}
        return Run(figures, "", "")


def verdict(measure, figure, words, part="named", **values):
    subject = workload("scripted", part, words)
    trial = Trial(Script(figure, values), subject, Allocator("ours"), [measure])
    return trial.settle([measure]).over(measure), trial.turns(measure)


def time(*ours):
    return verdict("time", "time", "size=1", glibc=[100], ours=ours)


def memory(figure, words, ours):
    others = {"glibc": [100], "jemalloc": [40 if figure == "idle" else 300], "mimalloc": [200]}
    return verdict("memory", figure, words, ours=[ours], **others)[0]


def time_in(part, ours, jemalloc=1, mimalloc=1):
    others = {"glibc": [100], "jemalloc": [jemalloc], "mimalloc": [mimalloc]}
    return verdict("time", "time", "size=1", part, ours=[ours], **others)[0]


assert time(155) == (False, 1)
assert time(156) == (True, 4)
assert time(200, 100, 100) == (False, 3)
assert time(200, 100, 200, 200, 100, 200) == (True, 6)
assert not time_in("real", 107)
assert time_in("real", 108, jemalloc=200, mimalloc=200)
assert not time_in("generated", 305)
assert time_in("generated", 306)
assert not time_in("generated", 400, mimalloc=401)
assert not memory("peak", "size=1", 166)
assert memory("peak", "size=1", 167)
assert not memory("peak", "keep=9", 199)
assert memory("peak", "keep=9", 201)
assert not memory("idle", "idle=1", 76)
assert memory("idle", "idle=1", 77)
