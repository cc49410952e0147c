#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Lists the calls of a kernel's <linux/slab.h> that <ashlar/slab.h> has overlooked.

A call is a function, or a macro with parameters. It is accounted for if the header
redirects it, or if it matches a pattern in the list of those that are left alone.
The status is 1 if any is neither. The kernel must be one that gcc compiles.
"""

import argparse
import fnmatch
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
KERNEL_HEADER = "include/linux/slab.h"
IDENTIFIER = re.compile(r"[A-Za-z_]\w*")


def compile_header(kdir: str) -> tuple[str, str]:
    """Returns the preprocessor's definitions, and gcc's list of functions."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "probe.c").write_text("#include <ashlar/slab.h>\n")
        (work / "Kbuild").write_text(
            f"obj-m := probe.o\nccflags-y := -I{TOP}/module/include"
            f" -dD -aux-info {work}/functions\n"
        )
        environment = {k: v for k, v in os.environ.items() if k not in ("O", "MAKEFLAGS")}
        command = ["make", "-s", "-C", kdir, f"M={work}", "probe.i", "probe.s"]
        if subprocess.run(command, env=environment, check=False).returncode:
            sys.exit(f"<ashlar/slab.h> does not compile for {kdir}")
        return (work / "probe.i").read_text(), (work / "functions").read_text()


def read_macros(text: str) -> tuple[set[str], dict[str, set[str]]]:
    """Returns the kernel header's macros, and the words that each macro ends up with."""
    calls = set()
    bodies = {}
    file = ""
    for line in text.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            file = marker[1]
        elif definition := re.match(r"#define (\w+)(\([^)]*\))?(.*)", line):
            bodies[definition[1]] = set(IDENTIFIER.findall(definition[3]))
            if definition[2] and file.endswith(KERNEL_HEADER):
                calls.add(definition[1])
    return calls, bodies


def read_functions(text: str, header: str) -> set[str]:
    """Returns the functions that a header declares or defines."""
    line = rf"^/\* \S*{re.escape(header)}:\d+:\w+ \*/ .*?(\w+) \((?!\*)"
    names = re.findall(line, text, re.MULTILINE)
    return {name for name in names if not name.startswith("__compiletime_assert")}


def expansion(name: str, bodies: dict[str, set[str]]) -> set[str]:
    """Returns every word that using a name may lead to."""
    words = {name}
    while more := {new for word in words for new in bodies.get(word, ())} - words:
        words |= more
    return words


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kdir", help="the kernel's build directory")
    parser.add_argument("--left", type=Path, default=TOP / "module/tests/left-on-slub")
    arguments = parser.parse_args()
    left = re.sub("#.*", "", arguments.left.read_text()).split()

    definitions, functions = compile_header(arguments.kdir)
    macros, bodies = read_macros(definitions)
    calls = macros | read_functions(functions, KERNEL_HEADER)
    if not {"kmalloc", "kfree"} <= calls:
        sys.exit(f"found no kmalloc() or kfree() in {KERNEL_HEADER}")
    stand_ins = read_functions(functions, "ashlar/slab-sizing.h")

    overlooked = [
        call
        for call in sorted(calls)
        if not any(w.startswith("ashlar_") or w in stand_ins for w in expansion(call, bodies))
        and not any(fnmatch.fnmatchcase(call, pattern) for pattern in left)
    ]
    for call in overlooked:
        print(f"{call}: neither redirected nor in {arguments.left.name}")
    return 1 if overlooked else 0


if __name__ == "__main__":
    sys.exit(main())
