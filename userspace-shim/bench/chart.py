#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Draws a part's results as SVG: time and peak memory, against glibc.

This is a program of its own, so that it runs on the Python that has Debian's matplotlib.
"""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from matplotlib import figure, rc_context, ticker  # type: ignore
from racing import ASHLAR, Ratio, Results, contenders_of, overall

GREY, BLUE = "#9aa4ae", "#0b62c4"
# Text stays text, and the same results give the same file.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "ashlar"}


def draw_bars(axes: Any, ratios: dict[str, Ratio]) -> None:
    """Bars grow from glibc's line, leftwards for less and rightwards for more."""
    changes = [r.value - 1 for r in ratios.values()]
    margins = [r.value * math.sinh(r.margin) for r in ratios.values()]
    colours = [BLUE if ASHLAR in name else GREY for name in ratios]
    bars = axes.barh(list(ratios), changes, xerr=margins if any(margins) else None, color=colours)
    labels = [f"{change:+.1%}".replace("-", "\N{MINUS SIGN}") for change in changes]
    axes.bar_label(bars, labels, padding=4)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5]))
    axes.use_sticky_edges = False
    axes.margins(x=0.42)  # Room for the labels.


def draw(title: str, rows: dict[str, tuple[Results, str]], path: Path) -> None:
    """Each row is an allocator's mean over some results."""
    picture = figure.Figure(figsize=(8, 1.3 + 0.3 * len(rows)), layout="constrained")
    panels = picture.subplots(1, 2, sharey=True)
    for axes, measure, heading in zip(
        panels, ["time", "memory"], ["CPU time", "Peak memory"], strict=True
    ):
        draw_bars(axes, {label: overall(*row, measure) for label, row in rows.items()})
        axes.set_xlabel(f"{heading} against glibc (less is better)")
    panels[0].invert_yaxis()
    picture.suptitle(title)
    picture.savefig(path, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each-job", action="store_true", help="draw jobs, not their mean")
    parser.add_argument("title")
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()

    results: Results = json.loads(args.results.read_text())
    names = sorted(contenders_of(results), key=lambda name: overall(results, name).value)
    if args.each_job:
        rows = {f"{j}, {n}": ({j: results[j]}, n) for j in results for n in names}
    else:
        rows = {name: (results, name) for name in names}
    with rc_context(STYLE):
        draw(args.title, rows, args.picture)


if __name__ == "__main__":
    main()
