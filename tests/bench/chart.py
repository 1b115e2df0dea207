#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Draws the headline rows of `xexec-bench --json FILE` as an SVG chart."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

COLUMNS = 2
MARGIN = 24
GUTTER = 28
LABEL_WIDTH = 170
BAR_WIDTH = 170
VALUE_WIDTH = 100
PANEL_WIDTH = LABEL_WIDTH + BAR_WIDTH + VALUE_WIDTH
LINE = 19
HEADING_HEIGHT = 104

STYLE = """
  text { font: 12px Cantarell, "Segoe UI", Helvetica, Arial, sans-serif; fill: #241f31 }
  .heading { font-size: 18px; font-weight: bold }
  .title { font-size: 13px; font-weight: bold }
  .quiet { fill: #5e5c64 }
  .end { text-anchor: end }
  text.own { font-weight: bold }
  rect.own { fill: #1c71d8 }
  rect.peer { fill: #9a9996 }
  rect.reference { fill: #deddda }
  line { stroke: #241f31 }
"""


@dataclass
class Bar:
    name: str
    kind: str
    median: float
    samples: list[float]
    ratio: float | None


@dataclass
class Panel:
    title: str
    unit: str
    bars: list[Bar]

    @property
    def height(self) -> int:
        return (len(self.bars) + 2) * LINE


def read_bar(contender: dict[str, Any]) -> Bar:
    name = contender["name"]
    kind = "own" if name == "xexec" else "reference" if contender["reference"] else "peer"
    return Bar(name, kind, contender["median"], contender["samples"], contender["ratio"])


def read_panels(results: dict[str, Any]) -> list[Panel]:
    panels = []
    for row in results["rows"]:
        if row["title"] is not None:
            bars = sorted(map(read_bar, row["contenders"]), key=lambda bar: bar.median)
            panels.append(Panel(row["title"], row["unit"], bars))
    return panels


def figure(value: float) -> str:
    """Three significant digits, or as many as there are before the point."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def text(x: float, y: float, content: str, classes: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" class="{classes}">{escape(content)}</text>'


def draw_panel(panel: Panel, left: int, top: int) -> Iterator[str]:
    """Bars show speed on a linear scale from zero, and the fastest trial fills the width."""
    best = min(min(bar.samples) for bar in panel.bars)
    start, right = left + LABEL_WIDTH, left + PANEL_WIDTH

    def length(value: float) -> float:
        return round(BAR_WIDTH * best / value, 1) if value > 0 else BAR_WIDTH

    yield text(left, top, panel.title, "title")
    yield text(right - 46, top, panel.unit, "quiet end")

    for index, bar in enumerate(panel.bars, 1):
        y = top + index * LINE
        label = f"[{bar.name}]" if bar.kind == "reference" else bar.name

        yield text(start - 8, y, label, f"{bar.kind} end")
        yield (f'<rect x="{start}" y="{y - 11}" width="{max(length(bar.median), 1)}" height="13"'
               f' class="{bar.kind}"/>')
        yield (f'<line x1="{start + length(max(bar.samples)):g}" y1="{y - 4.5}"'
               f' x2="{start + length(min(bar.samples)):g}" y2="{y - 4.5}"/>')
        yield text(right - 46, y, figure(bar.median), f"{bar.kind} end")
        if bar.ratio is not None:
            yield text(right, y, f"{figure(bar.ratio)}×", "quiet end")


def draw(results: dict[str, Any]) -> str:
    panels = read_panels(results)
    if not panels:
        raise ValueError("it has no headline row")

    parts = [
        text(MARGIN, 34, "xexec and its peers: a longer bar is faster", "heading"),
        text(MARGIN, 54, "Bars are medians, lines span the rounds, and × is the time against"
             " xexec’s. A contender in [brackets] does another job.", "quiet"),
        text(MARGIN, 71, "{cpu}, {cpus} CPUs; {system}; {compiler}".format_map(results), "quiet"),
    ]

    top = HEADING_HEIGHT
    for first in range(0, len(panels), COLUMNS):
        side_by_side = panels[first:first + COLUMNS]
        for column, panel in enumerate(side_by_side):
            parts += draw_panel(panel, MARGIN + column * (PANEL_WIDTH + GUTTER), top)
        top += max(panel.height for panel in side_by_side)

    width = 2 * MARGIN + COLUMNS * (PANEL_WIDTH + GUTTER) - GUTTER
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}"'
        f' viewBox="0 0 {width} {top}" role="img">',
        "<title>The speed of xexec and its peers</title>",
        f"<style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        *parts,
        "</svg>\n",
    ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON file to read")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()

    try:
        chart = draw(json.loads(arguments.results.read_bytes()))
        arguments.chart.write_text(chart, encoding="utf-8")
    except OSError as error:
        sys.exit(f"{parser.prog}: {error}")
    except (KeyError, TypeError, ValueError) as error:
        sys.exit(f"{parser.prog}: cannot draw {arguments.results}: {error}")


if __name__ == "__main__":
    main()
