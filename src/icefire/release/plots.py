"""Bar charts as SVG, each with the words that stand in for it."""

from collections.abc import Mapping
from typing import NamedTuple

from icefire.release.markdown import render

MOST_BARS = 16
BAR_HEIGHT = 22
TITLE_HEIGHT = 44

Counts = Mapping[str, int]


class Plot(NamedTuple):
    svg: str
    alternative: str


def bar_panels(title: str, panels: Mapping[str, Counts], most: int = MOST_BARS) -> Plot:
    """A panel for each entry, in two columns of about equal height."""
    shown = {name: _largest(counts, most) for name, counts in panels.items()}
    heights = [0] * min(2, len(shown))
    placed = []
    for name, counts in shown.items():
        column = heights.index(min(heights))
        placed.append({"name": name, "counts": counts, "column": column, "top": heights[column]})
        heights[column] += TITLE_HEIGHT + BAR_HEIGHT * len(counts)
    told = (
        f"{name}: " + ", ".join(f"{label} {count:,}" for label, count in counts.items())
        for name, counts in shown.items()
    )
    svg = render("bars.svg", title=title, panels=placed, heights=heights, step=BAR_HEIGHT)
    return Plot(svg, f"{title}. {'; '.join(told)}.")


def _largest(counts: Counts, most: int) -> Counts:
    if len(counts) <= most:
        return counts
    ranked = sorted(counts.items(), key=lambda entry: -entry[1])
    rest = ranked[most - 1 :]
    return dict(ranked[: most - 1]) | {f"{len(rest):,} others": sum(count for _, count in rest)}
