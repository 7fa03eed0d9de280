"""Gives a session's events their display order, leaving as many as it can where they were."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from unabridged.archive.upkeep.upgrade.pairing import UpgradedEvent

_BEFORE, _AT, _AFTER = -1, 0, 1
_SPREAD = 0.45  # How far from an event its new neighbours may lie, and still round to its seq.

_Spot = tuple[float, int]  # An earlier position, and a side of it.


def assign_positions(items: Sequence[UpgradedEvent], runs: Sequence[Sequence[UpgradedEvent]]) -> None:
    """`runs` are the orders in which sources hold some of `items`. The others, such as notes, stay where they are."""
    spots: dict[UpgradedEvent, _Spot] = {}
    for run in runs:
        spots |= zip(run, _spots(run), strict=True)
    spots |= {item: (item.position, _AT) for item in items if item not in spots}
    for place, members in groupby(sorted(spots, key=spots.__getitem__), lambda item: round(spots[item][0])):
        group = list(members)
        centre = next((at for at, item in enumerate(group) if item.seq == place), 0)
        for at, item in enumerate(group):
            item.position = place + _SPREAD * (at - centre) / len(group)


def _spots(run: Sequence[UpgradedEvent]) -> list[_Spot]:
    staying = _staying(run)
    anchors = {item: item if item in staying else item.replaces for item in run}
    # What comes next: the event that stays, and the nearest that stays or replaces one.
    limits, nearest = [float("inf")], list[UpgradedEvent | None]([None])
    for item in reversed(run):
        limits.append(item.position if item in staying else limits[-1])
        anchor = anchors[item]
        nearest.append(anchor if anchor and anchor.position <= limits[-1] else nearest[-1])
    spots: list[_Spot] = []
    for at, item in enumerate(run):
        anchor = nearest[len(run) - at]
        if anchor and anchor is anchors[item]:
            spot = anchor.position, _AT if anchor is item else _AFTER
        elif at and _continues(run[at - 1], item):
            spot = spots[-1]
        else:
            spot = (anchor.position, _BEFORE) if anchor else (item.seq, _AT)
        spots.append(max(spot, spots[-1]) if spots else spot)
    return spots


def _continues(previous: UpgradedEvent, item: UpgradedEvent) -> bool:
    """Whether a range that ends with the one must take in the other."""
    if not (previous.draft and item.draft) or item.draft.entry.event.detail.rewind:
        return False
    return previous.draft.entry.start == item.draft.entry.start


def _staying(run: Sequence[UpgradedEvent]) -> set[UpgradedEvent]:
    """The most stored events that are still in their old order."""
    ends: list[UpgradedEvent] = []  # Of the best rising run of each length.
    before: dict[UpgradedEvent, UpgradedEvent | None] = {}
    for item in (item for item in run if item.row):
        length = bisect_left(ends, item.position, key=lambda end: end.position)
        before[item] = ends[length - 1] if length else None
        ends[length : length + 1] = [item]
    staying, last = set(), ends[-1] if ends else None
    while last:
        staying.add(last)
        last = before[last]
    return staying
