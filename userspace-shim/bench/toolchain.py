# SPDX-License-Identifier: GPL-2.0 OR MIT
"""make bench-toolchain: races one static clang and lld on several allocators."""

import argparse
import contextlib
import hashlib
import json
import math
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from racing import ASHLAR, JOB_SCRIPT, Match, Racer, Results
from toolchain_tables import DEBIAN, KERNEL_BUILD, MUSL, report

HERE = Path(__file__).resolve().parent
DEBIAN_PREFIX = Path("/usr/lib/llvm-19")
BOOT = "boot"

# In the order in which they run, with their default rounds.
PARTS = {"kernel": 4, "clang++": 4, "lld": 6, "thinlto": 6, KERNEL_BUILD: 1, BOOT: 1}
JOBS = [part for part in PARTS if part != BOOT]


def run(*argv: str | Path) -> None:
    if subprocess.run(argv, check=False).returncode:
        sys.exit(f"bench: {shlex.join(map(str, argv))} failed")


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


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
        run(self.link_script, variant.prefix, *archive)
        wanted = 0 if variant.name == ASHLAR else 1
        for tool in ("clang", "ld.lld"):
            check = [f"{self.racer.build}/ashlar", "check", f"{variant.prefix}/bin/{tool}"]
            if subprocess.run(check, check=False).returncode != wanted:
                sys.exit(f"bench: {variant.name}'s {tool} has the wrong malloc")

    def load(self, part: str) -> dict[str, Match]:
        """Leaves out what was measured on another archive."""
        path = self.home / f"{part}.json"
        kept: dict[str, Match] = json.loads(path.read_text()) if path.exists() else {}
        return {
            name: kept[name]
            for name, variant in self.variants.items()
            if name in kept and kept[name]["identity"] == variant.identity()
        }

    def save(self, part: str, matches: dict[str, Match]) -> None:
        path = self.home / f"{part}.json"
        kept = json.loads(path.read_text()) if path.exists() else {}
        for name, match in matches.items():
            kept[name] = match | {"identity": self.variants[name].identity()}
        path.with_suffix(".new").write_text(json.dumps(kept))
        path.with_suffix(".new").replace(path)

    def race(self, part: str, names: list[str], rounds: int) -> None:
        asked = [JOB_SCRIPT, part, "printf", r"%s\0"]
        job = subprocess.check_output(asked, text=True).split("\0")[:-1]
        options = ["--turns" if part == "thinlto" else "--duel", f"-n{rounds}"]
        # Debian's writes its own version into the output.
        for check in (True, False):
            group = [name for name in names if (name != DEBIAN) == check]
            if not group:
                continue
            commands = {n: self.variants[n].command(job) for n in [MUSL, *group]}
            flags = options if check else [*options, "--no-check"]
            matches = self.racer.race_commands(part, commands, flags)
            if check and not matches[group[0]]["compared"]:
                sys.exit(f"bench: the job {part} wrote nothing to compare")
            self.save(part, matches)

    def kernel_of(self, name: str) -> Path:
        return self.home / "kernels" / name

    def build_kernels(self, names: list[str]) -> dict[str, dict[str, float]]:
        """All at once, so that all meet the same noise, as in a duel."""
        jobs = str(math.ceil(len(os.sched_getaffinity(0)) / len(names)))
        script, running, samples = str(self.kernel_script), {}, {}
        for name in names:
            shutil.rmtree(self.kernel_of(name), ignore_errors=True)
        try:
            for name in names:
                places = [str(self.variants[name].prefix), str(self.kernel_of(name))]
                argv = [script, "build", *places, jobs]
                running[os.posix_spawn(script, argv, os.environ, setpgroup=0)] = name
            while running:
                pid, status, usage = os.wait4(-1, 0)
                name = running.pop(pid)
                if status:
                    sys.exit(f"bench: the kernel did not build on {name}")
                cpu = usage.ru_utime + usage.ru_stime
                samples[name] = {"cpu": cpu, "peak": usage.ru_maxrss * 1024.0}
        finally:
            for pid in running:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(pid, signal.SIGTERM)
        return samples

    def image_of(self, name: str) -> str:
        tree = self.kernel_of(name)
        return digest(tree / "vmlinux", tree / "arch/x86/boot/bzImage")

    def race_kernel_builds(self, names: list[str], rounds: int) -> None:
        run(self.kernel_script, "prepare")
        samples = []
        for _ in range(rounds):
            print(f"Building the kernel: {', '.join([MUSL, *names])}", flush=True)
            samples.append(self.build_kernels([MUSL, *names]))
            for name in names:
                if name != DEBIAN and self.image_of(name) != self.image_of(MUSL):
                    sys.exit(
                        f"bench: the kernels in {self.kernel_of(name)} and "
                        f"{self.kernel_of(MUSL)} differ; they took {samples[-1]}"
                    )

        def score(name: str, key: str) -> dict[str, float]:
            ours, musl = (
                statistics.geometric_mean(sample[side][key] for sample in samples)
                for side in (name, MUSL)
            )
            return {"ratio": ours / musl, "value": ours, "baseline": musl}

        matches: dict[str, Match] = {
            name: {
                "time": score(name, "cpu"),
                "memory": score(name, "peak"),
                "samples": [{"baseline": s[MUSL], "contender": s[name]} for s in samples],
                "image": self.image_of(name),
            }
            for name in names
        }
        self.save(KERNEL_BUILD, matches)

    def boot(self) -> None:
        built = self.load(KERNEL_BUILD).get(ASHLAR)
        tree = self.kernel_of(ASHLAR)
        if not built or not (tree / "arch/x86/boot/bzImage").exists():
            sys.exit(f"bench: run the part '{KERNEL_BUILD}' first; it builds the kernel")
        run(self.kernel_script, "boot", self.variants[ASHLAR].prefix, tree)
        self.save(BOOT, {ASHLAR: {}})

    def missing(self, results: Results) -> list[str]:
        names = [name for name in self.variants if name != MUSL]
        gaps = [f"{job} on {n}" for job in JOBS for n in names if n not in results[job]]
        return gaps if self.load(BOOT) else [*gaps, BOOT]


def parse_parts(words: list[str], rounds: str) -> dict[str, int]:
    chosen = {}
    for word in words or PARTS:
        part, _, count = word.lower().partition(":")
        if part == "tables":
            continue
        if part not in PARTS:
            sys.exit(f"bench: no part '{part}'; there are: {' '.join(PARTS)} tables")
        # ROUNDS is meant for the short jobs.
        least = min(PARTS[part], 2)
        count = count or (rounds if least > 1 else "") or str(PARTS[part])
        if not count.isdecimal() or int(count) < least:
            sys.exit(f"bench: {part} takes {least} or more rounds, not '{count}'")
        chosen[part] = int(count)
    return {part: chosen[part] for part in PARTS if part in chosen}


def parse_archives(words: list[str]) -> dict[str, Path]:
    archives: dict[str, Path] = {}
    for word in words:
        name, _, file = word.partition("=")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.+-]*", name) or not file:
            sys.exit(f"bench: an archive is a plain NAME, '=' and a path, not '{word}'")
        if name.lower() in [MUSL, ASHLAR, DEBIAN, *map(str.lower, archives)]:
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
    archives = {MUSL: None, ASHLAR: args.ashlar, **parse_archives(args.archives)}
    variants = {n: Variant(n, home / "linked" / n, a) for n, a in archives.items()}
    variants[DEBIAN] = Variant(DEBIAN, DEBIAN_PREFIX)
    only = [name.lower() for name in args.only]
    for name in set(only) - set(map(str.lower, variants)):
        sys.exit(f"bench: no variant '{name}'; there are: {' '.join(variants)}")
    names = [n for n in variants if n != MUSL and (not only or n.lower() in only)]
    if not names:
        sys.exit(f"bench: nothing is left to race against {MUSL}")
    racer = Racer(args.build, {})
    bench = Bench(racer, home, variants, args.link_script, args.kernel_script)

    home.mkdir(parents=True, exist_ok=True)
    if set(parts) & set(JOBS):
        for name in [MUSL, *names]:
            bench.link(variants[name])
    for part, rounds in parts.items():
        if part == BOOT:
            bench.boot()
        elif part == KERNEL_BUILD:
            bench.race_kernel_builds(names, rounds)
        else:
            bench.race(part, names, rounds)

    results = {job: bench.load(job) for job in JOBS}
    missing = bench.missing(results)
    text = report(results, complete=not missing)
    print(f"\n{text}")
    if missing:
        print(f"No table is written until these have run: {', '.join(missing)}.")
        return
    args.tables.mkdir(parents=True, exist_ok=True)
    path = args.tables / "toolchain.txt"
    path.write_text(f".. Written by make bench-toolchain.\n\n{text}", encoding="utf-8")
    print(f"Wrote {path}.")


if __name__ == "__main__":
    # As an exception, a signal also ends the kernel builds.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit("bench: interrupted; finished parts are kept"))
    main()
