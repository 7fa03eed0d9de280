"""How many tokens were in the model's context after each event."""

from collections.abc import Sequence

from unabridged.events import Compaction, Event, Kind
from unabridged.text.tokens import count_each

_COUNTED = 1_000_000  # Characters. The rest of a longer text is taken to be like its start.


def event_tokens(events: Sequence[Event]) -> list[int]:
    counts = count_each(event.text[:_COUNTED] for event in events)
    return [round(count * max(1, len(event.text) / _COUNTED)) for event, count in zip(events, counts, strict=True)]


def context_sizes(events: Sequence[Event], tokens: Sequence[int], applied: Sequence[Compaction]) -> list[int]:
    """It falls at each summary in the log, and after each compaction whose messages a program took back."""
    after = {(record.ref.session, record.ref.last): record.tokens_after for record in applied}
    held: list[int] = []  # What each event still adds.
    sizes, size = [], 0
    for at, (event, count) in enumerate(zip(events, tokens, strict=True)):
        if event.kind is Kind.SUMMARY:
            start, end = event.detail.replaced or (at, 1)
            for replaced in range(max(0, at - start), min(at, at - end + 1)):
                size, held[replaced] = size - held[replaced], 0
        held.append(count)
        size += count
        sizes.append(size)
        if (left := after.get((event.session, event.seq))) is not None:
            size, held = left, [0] * at + [left]
    return sizes
