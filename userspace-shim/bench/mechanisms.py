# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The part of "make bench" that turns off each mechanism of the malloc path in turn."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cliffs.named import WORDS
from cliffs.programs import REAL
from field import Bench
from racing import ASHLAR, Racer, ratio
from tables import table

TOP = Path(__file__).resolve().parents[2]
CORE = "module/core/base/tuning.h"
SHIM = "userspace-shim/shim/include/tuning.h"


@dataclass(frozen=True)
class Mechanism:
    name: str
    # The program that it is for: a job, a program of the sweep, or w: and a workload.
    witness: str
    # The edit that turns it off: in a file, a regular expression and its replacement.
    file: str
    pattern: str
    replacement: str
    options: Sequence[str] = ("--duel",)


def constant(name: str, witness: str, file: str, setting: str, *options: str) -> Mechanism:
    pattern = rf"#define {setting.split()[0]} .*"
    return Mechanism(name, witness, file, pattern, f"#define {setting}", options or ("--duel",))


def edit(name: str, witness: str, file: str, old: str, new: str, *options: str) -> Mechanism:
    return Mechanism(name, witness, file, re.escape(old), new, options or ("--duel",))


MM = "userspace-shim/shim/kernel/mm"
CPU = "module/core/cpu"
TURNS = "--turns"

MECHANISMS = [
    edit("Huge pages", "clang++", f"{MM}/hugepage.c", "(wanted || chosen", "(false || chosen"),
    constant("Huge pages for large blocks", "clang++", SHIM, "RISK_SHARE 100000"),
    constant("The bound on those", "stacks", SHIM, "RISK_SHARE 1"),
    edit(
        "Small pages for zeroed blocks",
        "tables",
        f"{MM}/page_alloc.c",
        "is_bookkeeping || booked",
        "true",
    ),
    edit(
        "The price of cold pages",
        "lld",
        f"{MM}/price.c",
        "atomic_long_read(&balance) < 0 &&",
        "false &&",
        "--duel",
        "--cold",
    ),
    edit(
        "Faulting before sharing",
        "w:grow 16",
        f"{MM}/page_alloc.c",
        "total >= LARGE_EXTENT",
        "false",
        TURNS,
    ),
    edit(
        "Lazy pages",
        "refault",
        f"{MM}/decay.c",
        "decay.outright = PIECE_PAGES",
        "decay.outright = SIZE_MAX",
    ),
    edit(
        "Purging outright",
        "clang++",
        f"{MM}/decay.c",
        "decay.outright = PIECE_PAGES",
        "decay.outright = 0",
    ),
    edit("Purging for new memory", "git-repack", f"{MM}/decay.c", "if (!wanted)", "if (true)"),
    edit("Room for a loop's buffers", "node", f"{MM}/decay.c", "decay.grace + again", "0"),
    edit(
        "Remapping blocks that grow",
        "regrow",
        f"{MM}/vmalloc.c",
        "threshold = PAGEBLOCK_SIZE",
        "threshold = SEGMENT_SIZE / 2",
    ),
    constant("Early requests", "threads", SHIM, "EARLY_REQUESTS 0", TURNS),
    constant("Stocks that grow", "buffers", CORE, "STOCK_SHARE SZ_1G", TURNS),
    constant("Pruning as a heap grows", "opt", CORE, "RECLAIM_STEP SZ_1G"),
    constant("Pages beside survivors", "survivors", CORE, "MAX_SEARCH 0"),
    constant("Slabs that start small", "opt", CORE, "SLAB_SHARE 1"),
    constant("Little waste at a slab's end", "clang++", CORE, "SLAB_WASTE 1"),
    constant("Parked heaps", "w:short-threads", CORE, "MAX_PARKED 0", TURNS),
    edit(
        "Freeing empty slabs at once",
        "opt",
        f"{CPU}/ownership.c",
        "slab->nr_free < slab->capacity ||",
        "true ||",
    ),
    edit(
        "No slabs for consumers",
        "consumers",
        f"{CPU}/ownership.c",
        "bin_live(bin) >= 0 &&",
        "",
        TURNS,
    ),
    edit(
        "Small bins for consumers",
        "consumers",
        f"{CPU}/refill.c",
        "bin_live(bin) <= 0",
        "false",
        TURNS,
    ),
    edit(
        "Small pages in one call",
        "lld",
        f"{MM}/price.c",
        "os_populate(start, PAGEBLOCK_SIZE)",
        "",
        "--duel",
        "--cold",
    ),
]


def edited(mechanism: Mechanism) -> str:
    source = (TOP / mechanism.file).read_text()
    text, count = re.subn(mechanism.pattern, mechanism.replacement, source)
    if count != 1:
        sys.exit(f"bench: the edit for '{mechanism.name}' matches {count} places")
    return text


def build_without(mechanism: Mechanism, tree: Path, library: Path) -> None:
    path = tree / mechanism.file
    original = path.read_text()
    path.write_text(edited(mechanism))
    built = tree / "build/libashlar-malloc.so"
    subprocess.run(
        ["make", "-s", "-j2", "-C", tree, f"O={tree}/build", "CFLAGS=-O2 -w", built], check=True
    )
    shutil.copy(built, library)
    path.write_text(original)


def program(bench: Bench, witness: str, scratch: Path) -> str | list[str]:
    for subject in REAL:
        if subject.name == witness and subject.prepare:
            subprocess.run([TOP / "scripts/need", *subject.packages.split()], check=True)
            return subject.prepare(scratch)
    if witness in WORDS:
        return [str(bench.racer.build / "bench/cliffs-workload"), *WORDS[witness].split()]
    return bench.workload(*witness[2:].split()) if witness.startswith("w:") else witness


def mechanisms(bench: Bench, rounds: int) -> str:
    rows = [["Without", "Program", "Time", "Peak memory"]]
    with tempfile.TemporaryDirectory() as scratch:
        tree, library = Path(scratch, "tree"), Path(scratch, "without.so")
        shutil.copytree(TOP, tree, symlinks=True, ignore=shutil.ignore_patterns("build", ".git"))
        racer = Racer(bench.racer.build, {"without": str(library)})
        for mechanism in MECHANISMS:
            build_without(mechanism, tree, library)
            # The sweep's rows print their own memory, which is what differs.
            options = [*mechanism.options, "--quiet", "--no-check", f"-n{rounds}"]
            job = program(bench, mechanism.witness, Path(scratch))
            match = racer.race(job, ["without"], options, ASHLAR)["without"]
            memory = f"{ratio(match, 'memory').value:.3f}"
            rows.append(
                [mechanism.name, mechanism.witness.removeprefix("w:"), str(ratio(match)), memory]
            )
            print(*rows[-1], sep="  ", file=sys.stderr, flush=True)
    return table(f"Ashlar without each mechanism, against Ashlar ({rounds} rounds):", rows)
