"""How many tokens were in the model's context after each event, and of what sort."""

from collections.abc import Sequence

from unabridged.events import Compaction, Event, Kind
from unabridged.text.tokens import count_each

# From the bottom of the plot up.
LAYERS = {
    "other": "summaries and injected text",
    "talk": "conversation",
    "call": "tool calls",
    "result": "tool results",
}
_LAYER_OF = {Kind.PROMPT: 1, Kind.REPLY: 1, Kind.REASONING: 1, Kind.CALL: 2, Kind.RESULT: 3}
_COUNTED = 1_000_000  # Characters. The rest of a longer text is taken to be like its start.

Size = tuple[int, ...]  # Tokens in each layer.


def event_tokens(events: Sequence[Event]) -> list[int]:
    counts = count_each(event.text[:_COUNTED] for event in events)
    return [round(count * max(1, len(event.text) / _COUNTED)) for event, count in zip(events, counts, strict=True)]


def context_sizes(events: Sequence[Event], tokens: Sequence[int], applied: Sequence[Compaction]) -> list[Size]:
    """It falls at each summary in the log, and after each compaction whose messages a program took back."""
    after = {(record.ref.session, record.ref.last): record.tokens_after for record in applied}
    held: dict[int, tuple[int, int]] = {}  # By position: the layer and tokens of what is still in the context.
    sizes, size = [], [0] * len(LAYERS)
    for at, (event, count) in enumerate(zip(events, tokens, strict=True)):
        if event.kind is Kind.SUMMARY:
            start, end = event.detail.replaced or (at, 1)
            for replaced in [place for place in held if at - start <= place <= at - end]:
                layer, freed = held.pop(replaced)
                size[layer] -= freed
        layer = _LAYER_OF.get(event.kind, 0)
        held[at] = layer, count
        size[layer] += count
        sizes.append(tuple(size))
        if (left := after.get((event.session, event.seq))) is not None:
            held, size = {at: (0, left)}, [left] + [0] * (len(LAYERS) - 1)
    return sizes
