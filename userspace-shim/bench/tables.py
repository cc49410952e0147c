# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The benchmark's tables, as reST that also reads well on a terminal."""

import os
import platform
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from racing import Results, contenders_of, overall, ratio


def table(caption: str, rows: Sequence[Sequence[str]]) -> str:
    """The first of the rows is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["=" * width for width in widths]
    lines = [
        "  ".join(map(str.ljust, row, widths)).rstrip()
        for row in [rule, rows[0], rule, *rows[1:], rule]
    ]
    return "\n".join([textwrap.fill(caption, 80), "", *lines, "", ""])


def ratio_rows(results: Results, measure: str) -> list[list[str]]:
    """A row for each contender, a column for each job."""
    complete = contenders_of(results)
    rows = [["Allocator", *results, "Geometric mean"]]
    for name in dict.fromkeys(
        n for m in sorted(results.values(), key=len, reverse=True) for n in m
    ):
        row = [name]
        for matches in results.values():
            row.append(cell(matches[name], measure) if name in matches else "")
        mean = overall(results, name, measure) if name in complete else None
        row.append("" if not mean else str(mean) if measure == "time" else f"{mean.value:.3f}")
        rows.append(row)
    return rows


def cell(match: dict[str, object], measure: str) -> str:
    """Peak memory hardly varies, so its margins would be clutter."""
    found = ratio(match, measure)
    return str(found) if measure == "time" else f"{found.value:.3f}"


def baseline_row(results: Results, measure: str) -> list[str]:
    values = [next(iter(m.values()))[measure]["baseline"] for m in results.values()]
    return ["glibc itself", *(amount(value, measure) for value in values), ""]


def amount(value: float, measure: str) -> str:
    if measure == "memory":
        return f"{value / 2**20:.1f} MiB"
    return f"{value:.3g} s" if value >= 1 else f"{value * 1e3:.3g} ms"


def time_and_memory(results: Results, method: str, more_time_rows: Sequence[list[str]] = ()) -> str:
    return table(
        f"Time against glibc ({method}):",
        [*ratio_rows(results, "time"), *more_time_rows, baseline_row(results, "time")],
    ) + table(
        "Peak memory against glibc, in the same runs:",
        [*ratio_rows(results, "memory"), baseline_row(results, "memory")],
    )


def machine() -> str:
    def find(path: str, pattern: str) -> str:
        text = Path(path).read_text() if Path(path).exists() else ""
        found = re.search(pattern, text)
        return found[1] if found else ""

    model = find("/proc/cpuinfo", r"model name\s*: (.*)") or platform.machine()
    virtual = find("/proc/cpuinfo", r"\b(hypervisor)\b")
    thp = find("/sys/kernel/mm/transparent_hugepage/enabled", r"\[(\w+)\]")
    return textwrap.fill(
        f"Measured on a {len(os.sched_getaffinity(0))}-core {model} "
        f"{'virtual ' if virtual else ''}machine, "
        f"with Linux {platform.release().split('-')[0]}, "
        f"{' '.join(platform.libc_ver())} and transparent huge pages set to "
        f"``{thp or 'never'}``.",
        80,
    )
