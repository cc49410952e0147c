# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Usage: python3 scripts/embed-tables.py TABLES PAGES

Copies what the benchmarks have written to TABLES into the manual's folder PAGES. The
text of NAME.txt goes between the lines ".. begin: NAME" and ".. end: NAME" of a page,
and pictures go beside the pages. A table that is not in TABLES stays as it is.
"""

import re
import shutil
import sys
from pathlib import Path

PLACE = re.compile(r"^\.\. begin: (\S+)\n.*?^\.\. end: \1\n", re.MULTILINE | re.DOTALL)


def embed(tables: Path, pages: Path) -> None:
    def fill(place: re.Match[str]) -> str:
        name = place[1]
        if not (table := tables / f"{name}.txt").exists():
            return place[0]
        return f".. begin: {name}\n\n{table.read_text('utf-8').strip()}\n\n.. end: {name}\n"

    if not any(tables.glob("*.txt")):
        sys.exit(f"embed-tables: {tables} has no tables; run a benchmark first")
    for page in pages.glob("*.rst"):
        page.write_text(PLACE.sub(fill, page.read_text("utf-8")), "utf-8")
    for picture in tables.glob("*.svg"):
        shutil.copyfile(picture, pages / picture.name)


if __name__ == "__main__":
    embed(Path(sys.argv[1]), Path(sys.argv[2]))
