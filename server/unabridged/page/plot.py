"""The geometry of the plot. Every coordinate is a percentage, from the top left."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from unabridged.events import Event
from unabridged.page.context_size import LAYERS, ContextSizes, Size

LONGEST_PAUSE = 120  # Seconds. A night between two prompts would otherwise take up the whole plot.
_INSTANT = 0.5  # Seconds given to an event without a later time, so that each has a place of its own.
_COLUMNS = 12  # In one percent. Finer detail cannot be seen.
_TIME_TICKS = 6
_MARKER_WIDTH = 10  # On the narrowest screen.


class Marker(NamedTuple):
    """One circle, for compactions that are too close for one each."""

    x: float
    numbers: list[int]


class Plot(NamedTuple):
    xs: list[float]  # Of each event, after the 0 that comes before them all.
    areas: dict[str, str]  # An SVG path for each layer, the tallest first.
    dots: list[tuple[float, float]]  # The client's counts, where it logs so few that the areas are an estimate.
    levels: list[tuple[float, int]]  # Each grid line's y and tokens.
    ticks: list[tuple[float, Event]]
    cuts: list[float]  # The x of each compaction.
    markers: list[Marker]


def draw_plot(sizes: ContextSizes, compactions: Mapping[int, int]) -> Plot:
    """`compactions` gives the place of each by its number."""
    events, points = sizes.events, sizes.points()
    xs, peak = _positions(events), max([sizes.peak().tokens, *sizes.stated.values()])
    step = _round_step(peak / 4)
    top = step * (peak // step + 1)
    shown = _visible([(xs[at + 1], size) for at, size in points])
    areas = {
        name: _area([(x, 100 - 100 * sum(size[: layer + 1]) / top) for x, size in shown])
        for layer, name in reversed(list(enumerate(LAYERS if sizes.is_estimate else ["counted"])))
    }
    places = sorted({bisect_left(xs, 100 * tick / _TIME_TICKS, 1) for tick in range(_TIME_TICKS + 1)})
    cuts = {number: xs[at + 1] for number, at in compactions.items()}
    return Plot(
        xs=xs,
        areas=areas,
        dots=[(xs[at + 1], round(100 - 100 * n / top, 2)) for at, n in sizes.stated.items() if sizes.is_estimate],
        levels=[(100 - 100 * level / top, level) for level in range(0, top + 1, step)],
        ticks=_apart([(xs[place], events[place - 1]) for place in places]),
        cuts=list(cuts.values()),
        markers=_markers(cuts),
    )


def _markers(cuts: Mapping[int, float]) -> list[Marker]:
    markers: list[Marker] = []
    for number, x in cuts.items():
        if markers and x - markers[-1].x < _MARKER_WIDTH:
            markers[-1].numbers.append(number)
        else:
            markers.append(Marker(x, [number]))
    return markers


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


def _visible(sizes: Sequence[tuple[float, Size]]) -> list[tuple[float, Size]]:
    """The highest and the last point of each column, so that no peak or fall is lost."""
    shown: list[tuple[float, Size]] = []
    for _, group in groupby(sizes, lambda point: int(point[0] * _COLUMNS)):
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
