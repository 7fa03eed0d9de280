"""What a compaction replaced, in as much detail as fits beside it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from unabridged.events import Chapter, Event, Kind, Ref

MOST_LINES = 150


class Outline(NamedTuple):
    lines: list[Chapter | Event]
    left_out: int  # Events without a line.


def outline(span: Ref, events: Sequence[Event], chapters: Sequence[Chapter], notable: Collection[Ref]) -> Outline:
    """Every event under its chapter; or only prompts and `notable` events; or else the end of that."""
    inside = [event for event in events if event.session == span.session and span.first <= event.place <= span.last]
    chosen = inside
    if len(inside) > MOST_LINES:
        chosen = [event for event in inside if event.kind is Kind.PROMPT or event.ref in notable]
    heads = [
        chapter
        for chapter in chapters
        if chapter.ref.session == span.session and chapter.ref.first <= span.last and span.first <= chapter.ref.last
    ]
    lines: list[Chapter | Event] = [*heads, *chosen[-MOST_LINES:]]
    lines.sort(key=lambda line: line.ref.first)
    lines = lines[-2 * MOST_LINES :]
    return Outline(lines, len(inside) - sum(isinstance(line, Event) for line in lines))
