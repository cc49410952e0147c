# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The parts of "make bench". Each races its jobs, then writes its own table."""

import argparse
import os
import re
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bound import bound
from builds import build
from field import JOBS, Bench
from mechanisms import mechanisms
from racing import ASHLAR, ASHLAR_RUN, DEBIAN_PEERS, GLIBC_THP, Match, Racer, best_peer, overall
from scaling import scaling
from split import split
from tables import amount, cell, machine, table, time_and_memory
from threads import sharing, thread_programs, thread_tools

OTHER_JOBS = ["gcc", "clang-O0", "llc", "ld.bfd", "ld.gold"]
GCC_JOBS = ["g++", "gcc"]
OUR_NAMES = [ASHLAR, ASHLAR_RUN, "system", "empty"]


def entrants(job: str, names: list[str]) -> list[str]:
    """Under gcc, "ashlar run" does more than the library alone."""
    return [names[0], ASHLAR_RUN, *names[1:]] if job in GCC_JOBS else names


def against_glibc(jobs: list[str], names: list[str]) -> list[tuple[str, str, str]]:
    return [(job, name, "system") for job in jobs for name in entrants(job, names)]


def warm(bench: Bench, rounds: int) -> str:
    card = against_glibc(JOBS, bench.everyone())
    results = bench.save("warm", bench.duels(card, rounds))
    bench.draw("warm", f"Geometric mean of {len(JOBS)} compiler jobs: {', '.join(JOBS)}")
    return time_and_memory(results, bench.duel_method(rounds))


def best(bench: Bench, rounds: int) -> str:
    """The lowest of many noisy figures is flattered, so race the winner anew."""
    rivals = {job: best_peer(matches) for job, matches in bench.load("warm").items()}
    card = [(job, n, rivals[job]) for job in rivals for n in entrants(job, [ASHLAR])]
    results = bench.save("best", bench.duels(card, rounds))
    rows = [["Job", "Best peer", "Time", "Verdict", "Peak memory"]]
    for job, name, rival in card:
        if not (match := results[job].get(name)):
            continue
        time_cells = [cell(match, "time"), match["time"]["verdict"]]
        label = job if name == ASHLAR else f"({job}, ashlar run)"
        rows.append([label, rival, *time_cells, cell(match, "memory")])
    results = {job: matches for job, matches in results.items() if ASHLAR in matches}
    memory = f"{overall(results, ASHLAR, 'memory').value:.3f}"
    rows.append(["Geometric mean", "", str(overall(results, ASHLAR)), "", memory])
    method = bench.duel_method(rounds)
    return table(f"Ashlar against each job's fastest peer ({method}):", rows)


def cold(bench: Bench, rounds: int) -> str:
    options = ["--duel", "--cold", f"-n{rounds}"]
    names = bench.everyone() if bench.chosen else [ASHLAR, GLIBC_THP]
    results = {job: bench.racer.race(job, entrants(job, names), options) for job in JOBS}
    return time_and_memory(
        bench.save("cold", results), f"CPU time, {rounds} duels, each after 5 s idle"
    )


def others(bench: Bench, rounds: int) -> str:
    card = against_glibc(OTHER_JOBS, bench.finalists())
    results = bench.save("others", bench.duels(card, rounds))
    return time_and_memory(results, bench.duel_method(rounds))


def one_job(caption: str, matches: dict[str, Match], baseline: str) -> str:
    first = next(iter(matches.values()))
    measures = ["time", "memory"]
    rows = [["Allocator", "Time", "Peak memory"]]
    rows += [[n, *(cell(match, m) for m in measures)] for n, match in matches.items()]
    rows.append([baseline, *(amount(first[m]["baseline"], m) for m in measures)])
    return table(caption, rows)


def startup(bench: Bench, rounds: int) -> str:
    command = ["cat", "/dev/null"]
    options = ["--turns", f"--cpu={bench.cpus[0]}"]
    # The empty library would fail the check, so the others pass it beforehand.
    bench.racer.race(command, bench.everyone(), [*options, "-n2", "--quiet"])
    options += ["--no-check", f"-n{rounds}"]
    names = [ASHLAR, ASHLAR_RUN, *bench.peers, "system"]
    matches = bench.racer.race(command, names, options, "empty")
    bench.save("startup", {"cat": matches})
    return one_job(
        "``cat /dev/null`` against preloading an empty library "
        f"(elapsed time, {rounds} rounds of turns):",
        matches,
        "empty library itself",
    )


# In the order in which they run, with their default rounds.
PARTS: dict[str, tuple[Callable[[Bench, int], str], int]] = {
    "warm": (warm, 4),
    "best": (best, 10),
    "cold": (cold, 3),
    "startup": (startup, 1000),
    "bound": (bound, 3),
    "scaling": (scaling, 3),
    "others": (others, 3),
    "thread-tools": (thread_tools, 4),
    "thread-programs": (thread_programs, 4),
    "sharing": (sharing, 2),
    "mechanisms": (mechanisms, 4),
    "split": (split, 3),
    "build": (build, 1),
}
ON_REQUEST = ["thread-tools", "thread-programs", "sharing", "mechanisms", "split", "build"]


def parse_parts(words: list[str], rounds: str) -> dict[str, int]:
    chosen = {}
    for word in words or [part for part in PARTS if part not in ON_REQUEST]:
        part, _, count = word.lower().partition(":")
        if part not in PARTS:
            sys.exit(f"bench: no part '{part}'; there are: {' '.join(PARTS)} api")
        count = count or rounds or str(PARTS[part][1])
        least = min(PARTS[part][1], 2)
        if not count.isdecimal() or int(count) < least:
            sys.exit(f"bench: rounds must be a whole number from {least} up, not '{count}'")
        chosen[part] = int(count)
    return {part: chosen[part] for part in PARTS if part in chosen}


def parse_peers(words: list[str]) -> dict[str, str]:
    libraries: dict[str, str] = {}
    for word in words:
        name, _, path = word.partition("=")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.+-]*", name) or not path:
            sys.exit(f"bench: a peer is a plain NAME, '=' and a path, not '{word}'")
        if name.lower() in [*OUR_NAMES, *DEBIAN_PEERS, *libraries]:
            sys.exit(f"bench: the name '{name}' is taken")
        if not os.path.isfile(path := os.path.expanduser(path)):
            sys.exit(f"bench: the peer {name} is not at {path}")
        libraries[name] = path
    return libraries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--tables", type=Path, required=True)
    parser.add_argument("--peers", type=shlex.split, default=[], metavar="NAME=PATH...")
    parser.add_argument("--only", default="", metavar="NAME...")
    parser.add_argument("--rounds", default="")
    parser.add_argument("--cores", type=int)
    parser.add_argument("parts", nargs="*", metavar="PART[:ROUNDS]")
    args = parser.parse_args()

    parts = parse_parts(args.parts, args.rounds)
    libraries = parse_peers(args.peers)
    only = args.only.replace(",", " ").split()
    peers = [n for n in only or [*DEBIAN_PEERS, *libraries] if n not in OUR_NAMES]
    libraries["empty"] = str(args.build / "bench/libempty.so")
    cpus = sorted(os.sched_getaffinity(0), reverse=True)
    cores = min(2, len(cpus)) if args.cores is None else args.cores
    if not 1 <= cores <= len(cpus):
        sys.exit(f"bench: cores must be from 1 to {len(cpus)}, not {cores}")
    del cpus[cores:]
    bench = Bench(Racer(args.build, libraries, peers), args.tables, peers, bool(only), cpus)

    args.tables.mkdir(parents=True, exist_ok=True)
    for part, rounds in parts.items():
        start = time.monotonic()
        text = PARTS[part][0](bench, rounds)
        text += "".join(f"{note}\n\n" for note in dict.fromkeys(bench.racer.failures))
        text += f"{machine()}\n"
        bench.racer.failures.clear()
        path = args.tables / f"{part}.txt"
        path.write_text(text, encoding="utf-8")
        took = time.monotonic() - start
        print(f"\n{text}\nWrote {path} in {took:.0f} s.\n", flush=True)


if __name__ == "__main__":
    main()
