# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Exits with 1 if a program is over a bound or fails, and with 2 if one cannot be judged."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import NoReturn

from . import report
from .generated import generated
from .judging import MEASURES, Trial
from .named import NAMED
from .programs import REAL
from .running import (
    GLIBC,
    JEMALLOC,
    MIMALLOC,
    STOPPING,
    Allocator,
    RunFailed,
    Runner,
    Subject,
    ashlar_settings,
    workload,
)

TOP = Path(__file__).resolve().parents[3]
PARTS = ["named", "real", "generated"]
# Each holds the memory of three processes.
IDLE_AT_ONCE = 3
# One turn is too noisy for a time that is shown.
SHOWN_TURNS = {"time": 3, "memory": 1, "latency": 3}


def die(message: str) -> NoReturn:
    print(f"bench-cliffs: {message}", file=sys.stderr)
    sys.exit(2)


def chosen(text: str, known: list[str], what: str) -> list[str]:
    """All that are known, if the text names none."""
    names = text.lower().replace(",", " ").split()
    for name in names:
        if name not in known:
            listed = [k for k in known if not k[-1].isdigit()]
            listed += [f"{k} (the last drawn)" for k in known[-1:] if k not in listed]
            die(f"no {what} is called {name!r}; there are {', '.join(listed)}")
    return [name for name in known if name in names or not names]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench-cliffs", description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=TOP / "build", help="the build directory")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=300, help="workloads to draw")
    add("--parts", default="", help=f"some of {', '.join(PARTS)}")
    add("--only", default="", help="programs, by name")
    add("--workload", default="", help="the words of one workload, to run instead")
    add("--measures", default="", help=f"some of {', '.join(MEASURES)}")
    add("--library", default="", help="an allocator to judge instead of Ashlar")
    add("--tables", default="", help="a directory for cliffs.txt")
    add("--list", action="store_true", help="print the programs, and run none")
    options = parser.parse_args()
    if not 0 <= options.count <= 100_000:
        parser.error("the count must be from 0 to 100000")
    if options.workload and (options.parts or options.only):
        parser.error("a workload runs alone, without parts or names")
    return options


def select(options: argparse.Namespace) -> list[Subject]:
    if options.workload:
        return [workload("workload", "given", options.workload)]
    parts = chosen(options.parts, PARTS, "part")
    subjects = [*NAMED, *REAL, *generated(options.seed, options.count)]
    subjects = [subject for subject in subjects if subject.part in parts]
    if not subjects:
        die("there is nothing to run")
    names = set(chosen(options.only, [subject.name for subject in subjects], "program"))
    return [subject for subject in subjects if subject.name in names]


def check_preload(runner: Runner, allocator: Allocator) -> None:
    """The loader only warns of a library that it cannot load."""
    if re.search(r"[\s:]", f"{allocator.library}{runner.programs}"):
        die("LD_PRELOAD cannot hold a path with a space or a colon")
    try:
        output = runner.run(workload("probe", "given", "size=64"), allocator).output
    except RunFailed as failure:
        die(f"the smallest workload fails {failure}")
    if not re.search(rf"^malloc: (.*/)?{re.escape(allocator.library)}$", output, re.M):
        die(f"preloading {allocator.library} does not replace malloc")


def sweep(trials: list[Trial]) -> None:
    finished = count(1)

    def judge(trial: Trial) -> None:
        trial.settle(trial.measures)
        if trial.subject.part != "generated" and "time" in trial.measures:
            trial.settle(["time"], SHOWN_TURNS["time"])
        line = f"[{next(finished)}/{len(trials)}] {trial.subject.name}: {report.progress(trial)}\n"
        print(line, end="", file=sys.stderr, flush=True)

    with ThreadPoolExecutor(IDLE_AT_ONCE) as pool:
        try:
            sleepers = pool.map(judge, [trial for trial in trials if trial.subject.idle])
            for trial in trials:
                if not trial.subject.idle:
                    judge(trial)
            list(sleepers)
        except BaseException:
            STOPPING.set()
            raise


def repeat_worst(trials: list[Trial], measure: str) -> None:
    """The worst of hundreds of single turns are mostly the unluckiest."""
    turns = SHOWN_TURNS[measure]
    while unsure := [
        trial
        for trial, _ in report.ranked(trials, measure)[: report.WORST_SHOWN]
        if trial.turns(measure) < turns
    ]:
        print(f"Repeating {unsure[0].subject.name} for {measure}", file=sys.stderr, flush=True)
        unsure[0].settle([measure], turns)


def main() -> int:
    options = parse_arguments()
    measures = chosen(options.measures, list(MEASURES), "measure")
    subjects = select(options)
    if options.list:
        for subject in subjects:
            print(f"{subject.name}: {subject.words or 'a real program'}")
        return 0

    build = options.build.resolve()
    library = options.library or str(build / "libashlar-malloc.so")
    if os.path.exists(library):
        library = os.path.abspath(library)
    name = Path(library).name if options.library else "Ashlar"
    allocator = Allocator(name, library, {"ASHLAR_BACKGROUND": "1"})
    if options.tables:
        Path(options.tables).mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory(prefix="cliffs-") as scratch:
        runner = Runner(build, Path(scratch))
        check_preload(runner, allocator)
        if packages := " ".join(subject.packages for subject in subjects).split():
            subprocess.run([TOP / "scripts/need", *packages], check=True)
        if any(s.idle or s.survivors or s.part == "generated" for s in subjects):
            check_preload(runner, JEMALLOC)
            check_preload(runner, MIMALLOC)
        trials = [Trial(runner, subject, allocator, measures) for subject in subjects]
        sweep(trials)
        for measure in measures:
            repeat_worst([t for t in trials if t.subject.part == "generated"], measure)

    if options.workload and (failure := trials[0].failure) and failure.allocator is GLIBC:
        die(f"the workload fails {failure}")
    variables = {"O": os.path.relpath(build, TOP) if build != TOP / "build" else ""}
    variables |= {"LIBRARY": options.library, **ashlar_settings()}
    print(report.summary(trials, measures, variables))
    if options.tables:
        Path(options.tables, "cliffs.txt").write_text(
            report.published(trials, measures, options.seed)
        )
    failures = [trial.failure for trial in trials if trial.failure]
    if any(failure.allocator is not allocator for failure in failures):
        return 2
    return int(bool(failures) or any(trial.over(m) for trial in trials for m in measures))


try:
    sys.exit(main())
except KeyboardInterrupt:
    sys.exit(130)
except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
    die(str(error))
