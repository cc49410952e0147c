# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The real programs, and their inputs."""

import os
import subprocess
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from random import Random

from . import clangd
from .running import IDLE_SECONDS, Subject

INPUTS = Path(__file__).resolve().with_name("real")


@cache
def git_history(scratch: Path) -> Path:
    """A repository in which each commit edits a few of some hundred text files."""
    random = Random(1)
    words = [f"{random.getrandbits(32):x}" for _ in range(2000)]
    lines = [" ".join(random.choices(words, k=6)) + "\n" for _ in range(20_000)]
    files = [random.choices(lines, k=int(20 * 100 ** random.random())) for _ in range(150)]
    stream = []
    for commit in range(500):
        stream.append(f"commit refs/heads/main\ncommitter A <a@example.org> {commit} +0000\n")
        stream.append("data 5\nEdit\n")
        for number in random.sample(range(len(files)), 3):
            at = random.randrange(len(files[number]))
            files[number][at : at + 3] = random.choices(lines, k=5)
            text = "".join(files[number])
            stream.append(f"M 644 inline {number % 12}/{number}\ndata {len(text)}\n{text}\n")
    repository = scratch / "history.git"
    git = partial(subprocess.run, check=True, env={"PATH": os.environ["PATH"]})
    git(["git", "init", "-q", "--bare", "-b", "main", str(repository)])
    git(
        ["git", "-C", str(repository), "-c", "core.compression=1", "fast-import", "--quiet"],
        input="".join(stream).encode(),
    )
    # As every timed repack will leave it.
    git(["git", "-C", str(repository), "repack", "-adfq"])
    return repository


def git(*arguments: str) -> Callable[[Path], list[str]]:
    return lambda scratch: ["git", "-C", str(git_history(scratch)), *arguments]


def script(program: str, name: str, *arguments: str) -> Callable[[Path], list[str]]:
    return lambda _: [program, str(INPUTS / name), *arguments]


real = partial(Subject, part="real")

REAL = [
    real("perl-scratch", packages="perl", prepare=script("perl", "scratch.pl")),
    real("perl-index", packages="perl", prepare=script("perl", "index.pl")),
    real("python", packages="python3", prepare=script("python3", "documents.py")),
    real(
        "python-idle",
        packages="python3",
        prepare=script("python3", "burst.py", str(IDLE_SECONDS)),
        idle=True,
    ),
    real("node", packages="nodejs", prepare=script("node", "buffers.js")),
    real(
        "sqlite",
        packages="sqlite3",
        prepare=lambda _: ["sqlite3", "-bail", ":memory:", (INPUTS / "orders.sql").read_text()],
    ),
    real("git-log", packages="git", prepare=git("log", "-p", "--stat", "--output=/dev/null")),
    real("git-repack", packages="git", prepare=git("repack", "-adfq", "--threads=2")),
    real(
        "clangd",
        packages="clangd-19 g++ googletest",
        prepare=clangd.prepare,
        dialogue=clangd.edit_and_idle,
        idle=True,
    ),
]
