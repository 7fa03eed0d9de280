"""The geometry of the plot. Every coordinate is a percentage, from the top left."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from unabridged.events import Event
from unabridged.page.context_size import LAYERS, Size

LONGEST_PAUSE = 120  # Seconds. A night between two prompts would otherwise take up the whole plot.
_INSTANT = 0.5  # Seconds given to an event without a later time, so that each has a place of its own.
_COLUMNS = 12  # In one percent. Finer detail cannot be seen.
_TIME_TICKS = 6


class Plot(NamedTuple):
    xs: list[float]  # Of each event, after the 0 that comes before them all.
    areas: dict[str, str]  # An SVG path for each layer, the tallest first.
    levels: list[tuple[float, int]]  # Each grid line's y and tokens.
    ticks: list[tuple[float, Event]]


def draw_plot(events: Sequence[Event], sizes: Sequence[Size]) -> Plot:
    xs, peak = _positions(events), max(map(sum, sizes))
    step = _round_step(peak / 4)
    top = step * (peak // step + 1)
    shown = _visible(xs[1:], sizes)
    areas = {
        name: _area([(x, 100 - 100 * sum(size[: layer + 1]) / top) for x, size in shown])
        for layer, name in reversed(list(enumerate(LAYERS)))
    }
    places = sorted({bisect_left(xs, 100 * tick / _TIME_TICKS, 1) for tick in range(_TIME_TICKS + 1)})
    ticks = [(xs[place], events[place - 1]) for place in places]
    levels = [(100 - 100 * level / top, level) for level in range(0, top + 1, step)]
    return Plot(xs, areas, levels, _apart(ticks))


def _positions(events: Sequence[Event]) -> list[float]:
    gaps, last = [], None
    for event in events:
        gap = event.time - last if event.time and last else 0
        gaps.append(min(max(gap, _INSTANT), LONGEST_PAUSE))
        last = event.time or last
    elapsed = list(accumulate(gaps, initial=0.0))
    return [round(100 * seconds / elapsed[-1], 3) for seconds in elapsed]


def _round_step(least: float) -> int:
    power = int(10 ** math.floor(math.log10(max(least, 1))))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _visible(xs: Sequence[float], sizes: Sequence[Size]) -> list[tuple[float, Size]]:
    """The highest and the last point of each column, so that no peak or fall is lost."""
    shown: list[tuple[float, Size]] = []
    for _, group in groupby(zip(xs, sizes, strict=True), lambda point: int(point[0] * _COLUMNS)):
        points = list(group)
        shown += dict.fromkeys([max(points, key=lambda point: sum(point[1])), points[-1]])
    return shown


def _area(points: Sequence[tuple[float, float]]) -> str:
    """In steps: the context keeps its size until the next event."""
    return "M0 100" + "".join(f"H{x:.2f}V{y:.2f}" for x, y in points) + "V100Z"


def _apart(ticks: Sequence[tuple[float, Event]]) -> list[tuple[float, Event]]:
    kept = [ticks[0]]
    for tick in ticks[1:]:
        if tick[0] - kept[-1][0] >= 70 / _TIME_TICKS:
            kept.append(tick)
    return kept
