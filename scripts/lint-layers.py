# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Usage: python3 scripts/lint-layers.py BUILD_DIR

Prints each include or call that goes against scripts/layers, and any circle of
them. Calls are read from the objects in BUILD_DIR. A source file and its header
count as one.
"""

import graphlib
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

INCLUDE_PATH = [Path("module/include"), Path("module"), Path("userspace-shim/shim/include")]

# The core may call upwards only through the ashlar_home_ names in these headers.
SEAM = [Path("module/core/base/home.h"), Path("module/core/arena/host.h")]

Use = tuple[Path, Path, str]


def read_layers() -> dict[Path, int]:
    lines = Path("scripts/layers").read_text().splitlines()
    return {
        Path(folder): level
        for level, line in enumerate(lines)
        for folder in line.partition("#")[0].split()
    }


def folder_of(path: Path, layers: dict[Path, int]) -> Path | None:
    return next((folder for folder in path.parents if folder in layers), None)


def includes(source: Path) -> Iterator[Use]:
    for quote, name in re.findall(r'^#include (["<])(.*)[">]', source.read_text(), re.M):
        folders = [source.parent] if quote == '"' else INCLUDE_PATH
        for header in (folder / name for folder in folders):
            if header.is_file():
                yield source, Path(os.path.relpath(header.resolve())), "includes"
                break


def calls(sources: list[Path], build: Path) -> Iterator[Use]:
    wanted = []
    providers = {}
    for source in sources:
        for folder in ("obj/malloc", "obj"):
            built = build / folder / source.with_suffix(".o")
            if source.suffix != ".c" or not built.exists():
                continue
            for line in subprocess.check_output(["nm", "-gP", built], text=True).splitlines():
                symbol, kind = line.split()[:2]
                if kind == "U":
                    wanted.append((source, symbol))
                # These stand in for libc's, which is what their callers mean.
                elif symbol.startswith("ashlar_") or not {"libc", "gcc"} & set(source.parts):
                    providers[symbol] = source
    if not providers:
        sys.exit(f"{build} has no objects")
    for source, symbol in wanted:
        if symbol in providers:
            yield source, providers[symbol], f"uses {symbol} of"


def main() -> None:
    layers = read_layers()
    sources = sorted({path for folder in layers for path in folder.rglob("*.[ch]")})
    seam = {name for path in SEAM for name in re.findall(r"\bashlar_home_\w+", path.read_text())}
    uses = [use for source in sources for use in includes(source)]
    graph = defaultdict(set)

    for user, used, how in uses + list(calls(sources, Path(sys.argv[1]))):
        above, below = folder_of(user, layers), folder_of(used, layers)
        if above is None or below is None:
            continue
        if above != below and layers[above] <= layers[below] and not seam & set(how.split()):
            print(f"{user} {how} {used}, which is not in a lower layer")
        if user.with_suffix("") != used.with_suffix(""):
            graph[user.with_suffix("")].add(used.with_suffix(""))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        print("a circle:", " <- ".join(map(str, error.args[1])))


if __name__ == "__main__":
    main()
