"""What earlier trims removed, so that no later card quotes it again."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from unabridged.events import PLAIN, Detail, Event, Kind, Ref, as_ranges


class Removal(NamedTuple):
    ref: Ref
    fragments: list[str]  # With none, the whole event went.
    note: str = ""  # What stands for it: how it went, and any new text.


class StoredRemovals(Struct, omit_defaults=True):
    """The `detail` of one of our compactions."""

    through: int = 0  # The session's last event when it was made.
    removals: list[Removal] = []


def without_removed(events: Sequence[Event], removals: Sequence[Removal]) -> list[Event]:
    changed: dict[Ref, Event] = {}
    originals = {event.ref: event for event in events}
    for ref, fragments, _ in removals:
        if ref in originals:
            changed[ref] = _cut(changed.get(ref, originals[ref]), fragments)
    return [changed.get(event.ref, event) for event in events]


def with_markers(events: Sequence[Event], removals: Sequence[Removal]) -> list[Event]:
    """The first of each run of events that went whole says so, with what was written in its place."""
    markers = {}
    for note, group in groupby((each for each in removals if not each.fragments), lambda each: each.note):
        spans = as_ranges([each.ref for each in group])
        markers[spans[0]._replace(last=spans[0].first)] = f"{' '.join(map(str, spans))} {note}"
    return [
        replace(event, kind=Kind.INJECTED, name="trim", text=markers[event.ref], detail=PLAIN)
        if event.ref in markers
        else event
        for event in events
    ]


def _cut(event: Event, fragments: list[str]) -> Event:
    if not fragments:  # Like an echo, it keeps its place and is never quoted.
        return replace(event, text="", detail=Detail(echo=True))
    text, said = event.text, event.detail.said
    for fragment in fragments:
        text, said = text.replace(fragment, "…"), said.replace(fragment, "…")
    return replace(event, text=text, detail=replace(event.detail, said=said))
