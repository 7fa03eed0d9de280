"""Events as the page's script gets them: a row for the list, and stretches of text for one that is opened."""

from collections.abc import Sequence

from msgspec import Struct

from unabridged.events import Event, Kind, Outcome
from unabridged.page.links import StyledText, element_id
from unabridged.page.timeline import Timeline
from unabridged.search.patterns import Literal
from unabridged.text.screen import shorten

# All in characters.
STRETCH = 200_000  # A browser sets this much without a noticeable wait.
_ENDS = 16_000  # Of a long text's start, of its end, and of what surrounds a match.
_OPENING = 160
_BEFORE_MATCH = 24  # So few that a narrow screen still shows the match.
_SHOWN_AT_ONCE = 2000  # A prompt or reply of this length needs no click.
_SHORTEST_IN_FILE = 250
_ALL_IN_FILE = 20_000_000
_OUTCOMES = {Outcome.REJECTED: "refused", Outcome.RUNNING: "in the background"}


class ShownRange(Struct):
    start: int
    end: int
    runs: list[StyledText]


class TimelineRow(Struct, omit_defaults=True):
    id: str
    who: str
    kind: Kind
    time: float | None
    size: int
    opening: str
    labels: list[str] = []
    taken_back: bool = False
    is_open: bool = False
    text: list[ShownRange] | None = None  # None where it is fetched when the row is opened.


def row_of(timeline: Timeline, event: Event, phrase: Sequence[Literal] = ()) -> TimelineRow:
    """With a phrase, the row opens at the match."""
    detail, match = event.detail, _find(event, phrase)
    start = max(0, match - _BEFORE_MATCH) if match else 0
    words = event.text[start : start + 4 * _OPENING + 1] if match is not None else detail.said or event.text
    labels = [
        detail.outcome and _OUTCOMES.get(detail.outcome, detail.outcome),
        detail.said and "with the user's words",
        detail.instructs and "skill or command",
        detail.private and "kept from the model",
    ]
    is_open = event.kind in (Kind.PROMPT, Kind.REPLY) and len(event.text) < _SHOWN_AT_ONCE
    return TimelineRow(
        id=element_id(event.ref),
        who=event.who,
        kind=event.kind,
        time=event.time,
        size=len(event.text),
        opening="…" * (start > 0) + shorten(words, _OPENING),
        labels=[label for label in labels if label],
        taken_back=event.ref in timeline.taken_back,
        is_open=is_open,
        text=[stretch_of(timeline, event, 0, len(event.text))] if is_open else None,
    )


def first_stretches(timeline: Timeline, event: Event, phrase: Sequence[Literal], ends: int = _ENDS) -> list[ShownRange]:
    """A long text's start, its first match, and its end, where a verdict or an error mostly stands."""
    size, match = len(event.text), _find(event, phrase) or 0
    spans: list[tuple[int, int]] = []
    for start, end in sorted([(0, ends), (max(0, match - ends), match + ends), (max(0, size - ends), size)]):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return [stretch_of(timeline, event, start, end) for start, end in spans]


def stretch_of(timeline: Timeline, event: Event, start: int, end: int) -> ShownRange:
    text = event.text[start:end]
    return ShownRange(start, start + len(text), timeline.links.runs(text))


def longest_in_file(lengths: Sequence[int]) -> int:
    """The length past which a file leaves out a text's middle, so that all of them fit."""
    longest = STRETCH
    while longest > _SHORTEST_IN_FILE and sum(min(length, longest) for length in lengths) > _ALL_IN_FILE:
        longest //= 2
    return longest // 2 * 2


def _find(event: Event, phrase: Sequence[Literal]) -> int | None:
    """`phrase` has each spelling that counts as what was asked for."""
    for spelling in phrase:
        if span := spelling.find(data := event.text.encode()):
            return len(data[: span[0]].decode(errors="ignore"))
    return None
