# SPDX-License-Identifier: GPL-2.0 OR MIT
"""make bench-toolchain: races one static clang and lld on several allocators."""

import argparse
import hashlib
import json
import math
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from builds import match_of, run_together
from racing import ASHLAR, Match, Racer, Results, job_command, pooled
from toolchain_tables import DEBIAN, KERNEL_BUILD, MUSL, MUSL_STRINGS, ashlar_against, report

HERE = Path(__file__).resolve().parent
DEBIAN_PREFIX = Path("/usr/lib/llvm-19")
BOOT = "boot"

# In the order in which they run, with their default rounds.
PARTS = {
    "kernel": 6,
    "clang++": 6,
    "lld": 12,
    "thinlto": 60,
    "lld-16": 60,
    "thinlto-16": 60,
    KERNEL_BUILD: 1,
    BOOT: 1,
}
# These race by elapsed time: each is a job of the job script, with its threads.
THREADED = {"thinlto": ("thinlto", 2), "lld-16": ("lld-threads", 16), "thinlto-16": ("thinlto", 16)}
JOBS = [part for part in PARTS if part != BOOT]

# Unless given their rounds, the threaded parts go on until each margin prints as under 0.02.
WIDEST_MARGIN = 0.0195
# A shorter match says little of its own spread, and a noisy machine must still finish.
LEAST_ADDED_ROUNDS = 20
MOST_ROUNDS = 600


def run(*argv: str | Path) -> None:
    if subprocess.run(argv, check=False).returncode:
        sys.exit(f"bench: {shlex.join(map(str, argv))} failed")


def evict(file: Path) -> None:
    """How a program was written into the page cache moves its time by 1%, and its RSS by 4%."""
    with file.open("rb") as stream:
        os.fsync(stream)
        os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def rounds_to_add(match: Match) -> int:
    """A margin shrinks with the square root of the rounds. The sides go first equally often."""
    done = len(match["samples"])
    margin = ashlar_against(match, "time").half_width()
    if margin < WIDEST_MARGIN or done >= MOST_ROUNDS:
        return 0
    # A spread may be overestimated, so a step at most doubles the rounds.
    wanted = min(done * (margin / WIDEST_MARGIN) ** 2, 2 * done, MOST_ROUNDS)
    return max(2 * math.ceil((wanted - done) / 2), LEAST_ADDED_ROUNDS)


@dataclass(frozen=True)
class Variant:
    name: str
    prefix: Path
    archive: Path | None = None

    def identity(self) -> str:
        """Results stay valid for as long as this stays the same."""
        llvm = [os.environ.get(name, "") for name in ("LLVM_SOURCE", "LLVM_TARGETS")]
        return " ".join([digest(self.archive) if self.archive else self.name, *llvm])

    def command(self, job: list[str]) -> list[str]:
        """Debian's command, with this variant's program and the output on stdout."""
        return [str(self.prefix / "bin" / job[0].removesuffix("-19")), *job[1:-1], "-"]


@dataclass(frozen=True)
class Bench:
    racer: Racer
    home: Path
    variants: dict[str, Variant]
    link_script: Path
    kernel_script: Path

    def link(self, variant: Variant) -> None:
        if variant.name == DEBIAN:
            return
        archive = [variant.archive] if variant.archive else []
        strings = "musl" if variant.name == MUSL else "llvm"
        run("env", f"STRINGS={strings}", self.link_script, variant.prefix, *archive)
        wanted = 0 if variant.name == ASHLAR else 1
        for tool in ("clang", "ld.lld"):
            program = variant.prefix / "bin" / tool
            check = [str(self.racer.build / "ashlar"), "check", str(program)]
            if subprocess.run(check, check=False).returncode != wanted:
                sys.exit(f"bench: {variant.name}'s {tool} has the wrong malloc")
            evict(program)

    def identity(self, name: str) -> str:
        """A match is against Ashlar, so it depends on both sides."""
        return " ".join(self.variants[side].identity() for side in (name, ASHLAR))

    def load(self, part: str) -> dict[str, Match]:
        """Leaves out what was measured on another archive."""
        path = self.home / f"{part}.json"
        kept: dict[str, Match] = json.loads(path.read_text()) if path.exists() else {}
        return {
            name: kept[name]
            for name in self.variants
            if name in kept and kept[name]["identity"] == self.identity(name)
        }

    def save(self, part: str, matches: dict[str, Match]) -> None:
        path = self.home / f"{part}.json"
        kept = json.loads(path.read_text()) if path.exists() else {}
        for name, match in matches.items():
            kept[name] = match | {"identity": self.identity(name)}
        path.with_suffix(".new").write_text(json.dumps(kept))
        path.with_suffix(".new").replace(path)

    def race(self, part: str, names: list[str], rounds: int) -> dict[str, Match]:
        """Ashlar is the baseline, so that each variant meets it directly."""
        job_name, threads = THREADED.get(part, (part, 1))
        os.environ["THREADS"] = str(threads)
        job = job_command(job_name)
        options = ["--turns" if part in THREADED else "--duel", f"-n{rounds}"]
        matches: dict[str, Match] = {}
        # Debian's writes its own version into the output.
        for check in (True, False):
            group = [name for name in names if (name != DEBIAN) == check]
            commands = {n: self.variants[n].command(job) for n in [ASHLAR, *group]}
            flags = options if check else [*options, "--no-check"]
            matches |= self.racer.race_commands(part, commands, flags)
            if check and not all(match["compared"] for match in matches.values()):
                sys.exit(f"bench: the job {part} wrote nothing to compare")
        return matches

    def narrow(self, part: str, name: str, match: Match) -> None:
        while rounds := rounds_to_add(match):
            if not (more := self.race(part, [name], rounds)):
                return
            match = pooled(match, more[name])
            self.save(part, {name: match})

    def kernel_of(self, name: str) -> Path:
        return self.home / "kernels" / name

    def image_of(self, name: str) -> str:
        tree = self.kernel_of(name)
        return digest(tree / "vmlinux", tree / "arch/x86/boot/bzImage")

    def race_kernel_builds(self, names: list[str], rounds: int) -> None:
        run(self.kernel_script, "prepare")
        everyone = [ASHLAR, *names]
        jobs = str(math.ceil(len(os.sched_getaffinity(0)) / len(everyone)))
        commands = {}
        for name in everyone:
            places = [self.variants[name].prefix, self.kernel_of(name)]
            commands[name] = [str(self.kernel_script), "build", *map(str, places), jobs]
        measured = []
        for _ in range(rounds):
            for name in everyone:
                shutil.rmtree(self.kernel_of(name), ignore_errors=True)
            measured.append(run_together("the kernel", commands))
            for name in names:
                if name != DEBIAN and self.image_of(name) != self.image_of(ASHLAR):
                    sys.exit(
                        f"bench: the kernels in {self.kernel_of(name)} and "
                        f"{self.kernel_of(ASHLAR)} differ; they took {measured[-1]}"
                    )
        self.save(KERNEL_BUILD, {name: match_of(measured, name, ASHLAR) for name in names})

    def boot(self) -> None:
        built = self.load(KERNEL_BUILD)
        tree = self.kernel_of(ASHLAR)
        if not built or not (tree / "arch/x86/boot/bzImage").exists():
            sys.exit(f"bench: run the part '{KERNEL_BUILD}' first; it builds the kernel")
        run(self.kernel_script, "boot", self.variants[ASHLAR].prefix, tree)
        self.save(BOOT, {ASHLAR: {}})

    def missing(self, results: Results) -> list[str]:
        names = [name for name in self.variants if name != ASHLAR]
        gaps = [f"{job} on {n}" for job in JOBS for n in names if n not in results[job]]
        return gaps if self.load(BOOT) else [*gaps, BOOT]


def parse_parts(words: list[str], rounds: str) -> dict[str, int | None]:
    """A part that was given no rounds has None."""
    chosen = {}
    for word in words or PARTS:
        part, _, count = word.lower().partition(":")
        if part == "tables":
            continue
        if part not in PARTS:
            sys.exit(f"bench: no part '{part}'; there are: {' '.join(PARTS)} tables")
        # ROUNDS is meant for the short jobs.
        least = min(PARTS[part], 2)
        count = count or (rounds if least > 1 else "")
        if count and (not count.isdecimal() or int(count) < least):
            sys.exit(f"bench: {part} takes {least} or more rounds, not '{count}'")
        chosen[part] = int(count) if count else None
    return {part: chosen[part] for part in PARTS if part in chosen}


def parse_archives(words: list[str]) -> dict[str, Path]:
    archives: dict[str, Path] = {}
    for word in words:
        name, _, file = word.partition("=")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.+-]*", name) or not file:
            sys.exit(f"bench: an archive is a plain NAME, '=' and a path, not '{word}'")
        if name.lower() in [MUSL, MUSL_STRINGS, ASHLAR, DEBIAN, *map(str.lower, archives)]:
            sys.exit(f"bench: the name '{name}' is taken")
        if not (path := Path(file).expanduser().resolve()).is_file():
            sys.exit(f"bench: the archive of {name} is not at {path}")
        # Linked whole and ahead of libc, it then takes over.
        symbols = subprocess.run(["nm", "-gP", path], capture_output=True, check=False)
        if not re.search(rb"^malloc [TW] ", symbols.stdout, re.M):
            sys.exit(f"bench: {path} does not define malloc")
        archives[name] = path
    return archives


def words_of(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, required=True)
    add("--ashlar", type=Path, required=True, metavar="ARCHIVE")
    add("--tables", type=Path, required=True)
    add("--archives", type=shlex.split, default=[], metavar="NAME=PATH...")
    add("--only", type=words_of, default=[], metavar="NAME...")
    add("--parts", type=words_of, default=[], metavar="PART[:ROUNDS]...")
    add("--rounds", default="")
    add("--link-script", type=Path, default=HERE / "../../scripts/toolchain/build")
    add("--kernel-script", type=Path, default=HERE / "tiny-kernel")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    parts = parse_parts(args.parts, args.rounds)
    home = args.build.resolve() / "bench/toolchain"
    peers = parse_archives(args.archives)
    archives = {ASHLAR: args.ashlar, **peers, MUSL_STRINGS: None, MUSL: None}
    variants = {n: Variant(n, home / "linked" / n, a) for n, a in archives.items()}
    variants[DEBIAN] = Variant(DEBIAN, DEBIAN_PREFIX)
    only = [name.lower() for name in args.only]
    for name in set(only) - set(map(str.lower, variants)):
        sys.exit(f"bench: no variant '{name}'; there are: {' '.join(variants)}")
    names = [n for n in variants if n != ASHLAR and (not only or n.lower() in only)]
    if not names:
        sys.exit(f"bench: nothing is left to race against {ASHLAR}")
    racer = Racer(args.build, {}, list(peers))
    bench = Bench(racer, home, variants, args.link_script, args.kernel_script)

    home.mkdir(parents=True, exist_ok=True)
    if set(parts) & set(JOBS):
        for name in [ASHLAR, *names]:
            bench.link(variants[name])
    for part, given in parts.items():
        rounds = given or PARTS[part]
        if part == BOOT:
            bench.boot()
        elif part == KERNEL_BUILD:
            bench.race_kernel_builds(names, rounds)
        else:
            matches = bench.race(part, names, rounds)
            bench.save(part, matches)
            if part in THREADED and not given:
                for name, match in matches.items():
                    bench.narrow(part, name, match)

    results = {job: bench.load(job) for job in JOBS}
    missing = bench.missing(results)
    text = report(results, complete=not missing)
    print("", text, *racer.failures, sep="\n")
    if missing:
        print(f"No table is written until these have run: {', '.join(missing)}.")
        return
    args.tables.mkdir(parents=True, exist_ok=True)
    path = args.tables / "toolchain.txt"
    path.write_text(text, encoding="utf-8")
    print(f"Wrote {path}.")


if __name__ == "__main__":
    # As an exception, a signal also ends the kernel builds.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit("bench: interrupted; finished parts are kept"))
    main()
