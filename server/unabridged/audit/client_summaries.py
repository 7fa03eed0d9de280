"""Where a client compacted a session by itself."""

from collections.abc import Iterator, Sequence

from unabridged.events import Event, Kind, Ref

# A compaction that replaced less than this has nothing worth a record.
_LEAST_CHARACTERS = 512
_LEAST_EVENTS = 2


def client_summaries(events: Sequence[Event]) -> Iterator[tuple[Event, Ref]]:
    """Each summary among one session's events, with the range that it replaced."""
    for at, event in enumerate(events):
        if event.kind is Kind.SUMMARY:
            start, end = event.detail.replaced or (at, 1)
            replaced = events[max(0, at - start) : max(0, at - end + 1)]
            if len(replaced) >= _LEAST_EVENTS and sum(len(each.text) for each in replaced) >= _LEAST_CHARACTERS:
                yield event, Ref(event.session, replaced[0].place, replaced[-1].place)
