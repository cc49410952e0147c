# SPDX-License-Identifier: GPL-2.0 OR MIT
"""The benchmark's chart: time and peak memory against glibc, as SVG."""

import math
from html import escape

from racing import ASHLAR, Ratio, Results, contenders_of, overall

NAMES_WIDTH = 130
PANEL_WIDTH = 330
LABEL_ROOM = 70  # for a bar's figure, at either side of a panel
TOP = 84
ROW = 26
INK, GREY, BLUE = "#1f2328", "#9aa4ae", "#0b62c4"


def text(x: float, y: float, words: str, anchor: str, bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{weight}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{INK}"/>'


def panel(left: float, title: str, ratios: dict[str, Ratio]) -> list[str]:
    """Bars grow from glibc's line, leftwards for less and rightwards for more."""
    spans = {
        name: (r.value / math.exp(r.margin), r.value * math.exp(r.margin))
        for name, r in ratios.items()
    }
    least = min(0.99, *(low for low, _ in spans.values()))
    most = max(1.01, *(high for _, high in spans.values()))

    def x(value: float) -> float:
        share = (value - least) / (most - least)
        return left + LABEL_ROOM + share * (PANEL_WIDTH - 2 * LABEL_ROOM)

    shapes = [text(left + PANEL_WIDTH / 2, TOP - 26, title, "middle", bold=True)]
    for row, (name, r) in enumerate(ratios.items()):
        y = TOP + (row + 0.5) * ROW
        low, high = spans[name]
        ours = name == ASHLAR
        label = f"{r.value - 1:+.1%}".replace("-", "\N{MINUS SIGN}")
        shapes += [
            f'<rect x="{x(min(r.value, 1)):.1f}" y="{y - 8:.1f}" height="16" '
            f'width="{abs(x(r.value) - x(1)):.1f}" fill="{BLUE if ours else GREY}"/>',
            line(x(low), y, x(high), y),
            text(x(low) - 5, y + 4, label, "end", ours)
            if r.value < 1
            else text(x(high) + 5, y + 4, label, "start", ours),
        ]
    bottom = TOP + len(ratios) * ROW
    return [
        *shapes,
        line(x(1), TOP, x(1), bottom),
        text(x(1), TOP - 6, "glibc", "middle"),
    ]


def chart(results: Results) -> str:
    names = sorted(contenders_of(results), key=lambda n: overall(results, n).value)
    width = NAMES_WIDTH + 2 * PANEL_WIDTH
    height = TOP + len(names) * ROW + 36
    title = f"Geometric mean of {len(results)} compiler jobs: {', '.join(results)}"
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" '
        f'font-size="13" fill="{INK}">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(width / 2, 26, title, "middle", bold=True),
    ]
    for row, name in enumerate(names):
        y = TOP + (row + 0.5) * ROW + 4
        shapes.append(text(NAMES_WIDTH - 6, y, name, "end", name == ASHLAR))
    for column, (measure, heading) in enumerate([("time", "CPU time"), ("memory", "Peak memory")]):
        ratios = {name: overall(results, name, measure) for name in names}
        shapes += panel(NAMES_WIDTH + column * PANEL_WIDTH, heading, ratios)
    note = "Further left is better. Lines show 95% confidence intervals."
    return "\n".join([*shapes, text(width / 2, height - 12, note, "middle"), "</svg>\n"])
