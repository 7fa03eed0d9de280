"""What the probes look at, and how they report. The operations run them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TypeVar

from msgspec import Struct, field

from unabridged.audit.mentions import pointers_in
from unabridged.audit.required import Evidence
from unabridged.events import Anchor, Event, Ref

T = TypeVar("T")

SAMPLE = 24


class Probe(StrEnum):
    POINTER = "pointer"
    INDEX_SEARCH = "index-search"
    EVENT_READ = "event-read"
    SOURCE_RANGE = "source-range"
    REPLACEMENT_POINTER = "replacement-pointer"


class ProbeFailure(Struct, frozen=True):
    probe: Probe
    ref: Ref
    cause: str

    def __str__(self) -> str:
        return f"{self.probe} failed at {self.ref}: {self.cause}"


class Findings(Struct):
    ran: Counter[Probe] = field(default_factory=Counter)
    failures: list[ProbeFailure] = []

    def add(self, probe: Probe, ref: Ref, cause: str | None) -> None:
        """One run of a probe. It passed if there is no `cause`."""
        self.ran[probe] += 1
        if cause:
            self.failures.append(ProbeFailure(probe, ref, cause))

    def passed_in(self, span: Ref) -> bool:
        return not any(each.ref.first <= span.last and span.first <= each.ref.last for each in self.failures)


def choose_anchors(
    events: Sequence[Event], anchors: Sequence[Anchor], required: Sequence[Evidence], count: int | None
) -> list[Evidence]:
    """All the anchors of one session's `events`, or `count`: half required, the rest from all over the range."""
    by_seq = {event.seq: event for event in events}
    taken = {anchor.value for anchor in required}
    others = [
        (seq, anchor)
        for anchor in anchors
        if anchor.value not in taken and (seq := next(filter(by_seq.__contains__, anchor.seqs), 0))
    ]
    others.sort(key=lambda other: other[0])
    if count:
        required = required[: max(count // 2, count - len(others))]
        others = spread(others, count - len(required))
    return [*required, *(Evidence.of(anchor.value, anchor.kind, by_seq[seq]) for seq, anchor in others)]


def spread(items: Sequence[T], count: int) -> list[T]:
    """Up to `count` items at even distances."""
    count = min(count, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def first_uncovered(replacement: str, span: Ref, hidden: Iterable[Ref] = ()) -> int | None:
    """The first event of `span` that no pointer in its replacement leads to. The `hidden` need none."""
    wanted = span.first
    for ref in sorted([*pointers_in(replacement, span.session).values(), *hidden]):
        if ref.session == span.session and ref.first <= wanted:
            wanted = max(wanted, ref.last + 1)
    return wanted if wanted <= span.last else None
