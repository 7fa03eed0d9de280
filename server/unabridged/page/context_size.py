"""How many tokens were in the model's context: by the client's count where the log has it, or else by our estimate."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from unabridged.archive.read.usage import LoggedUsage
from unabridged.events import Compaction, Event, Kind
from unabridged.text.tokens import count_each

# Of an estimate, from the bottom of the plot up.
LAYERS = {
    "other": "summaries and injected text",
    "talk": "conversation",
    "call": "tool calls",
    "result": "tool results",
}
_LAYER_OF = {Kind.PROMPT: 1, Kind.REPLY: 1, Kind.REASONING: 1, Kind.CALL: 2, Kind.RESULT: 3}
_COUNTED = 1_000_000  # Characters. The rest of a longer text is taken to be like its start.

Size = tuple[int, ...]  # Tokens in each layer.


class Figure(NamedTuple):
    tokens: int
    is_estimate: bool = False


class ContextSizes:
    """Places are indexes into the events, which are those that the model saw."""

    def __init__(self, events: Sequence[Event], usage: LoggedUsage, applied: Sequence[Compaction]) -> None:
        self.events, self._applied = events, applied
        self.places = {event.ref: at for at, event in enumerate(events)}
        self._summaries = [at for at, event in enumerate(events) if event.kind is Kind.SUMMARY]
        self._requests = {at: usage.requests[ref] for ref, at in self.places.items() if ref in usage.requests}
        self._steps = list(self._requests)
        self.stated = {self.places[ref]: n for ref, n in usage.before_summaries.items() if ref in self.places}

    @property
    def is_estimate(self) -> bool:
        return not self._requests

    def peak(self) -> Figure:
        if self.is_estimate:
            return Figure(max([*map(sum, self.estimates)], default=0), is_estimate=True)
        return Figure(max([*self._requests.values(), *self.stated.values()]))

    def points(self) -> list[tuple[int, Size]]:
        """What the plot draws. The client's counts have one layer, and fall at the summary itself."""
        if self.is_estimate:
            return list(enumerate(self.estimates))
        points = [*self.stated.items(), *self._requests.items()]
        points += [(at, after.tokens) for at in self._summaries if (after := self.after(at))]
        return [(at, (tokens,)) for at, tokens in sorted(points, key=lambda point: point[0])]

    def before(self, summary: int) -> Figure | None:
        if summary in self.stated:
            return Figure(self.stated[summary])
        if self.is_estimate:
            return Figure(sum(self.estimates[summary - 1]), is_estimate=True) if summary else None
        return self._request_beside(summary, bisect_left(self._steps, summary) - 1)

    def after(self, summary: int) -> Figure | None:
        if self.is_estimate:  # A summary that cannot be read cannot be counted.
            return Figure(sum(self.estimates[summary]), is_estimate=True) if self.events[summary].text else None
        return self._request_beside(summary, bisect_right(self._steps, summary))

    def _request_beside(self, summary: int, step: int) -> Figure | None:
        """The nearest request stands in for the very moment, unless another summary lies between."""
        if not 0 <= step < len(self._steps):
            return None
        at = self._steps[step]
        if any(min(at, summary) < other < max(at, summary) for other in self._summaries):
            return None
        return Figure(self._requests[at])

    @cached_property
    def estimates(self) -> list[Size]:
        """After each event. It falls at each summary, and after each compaction whose messages a program took back."""
        after = {(record.ref.session, record.ref.last): record.tokens_after for record in self._applied}
        held: dict[int, tuple[int, int]] = {}  # By place: the layer and tokens of what is still in the context.
        sizes, size = [], [0] * len(LAYERS)
        for at, (event, count) in enumerate(zip(self.events, _event_tokens(self.events), strict=True)):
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


def _event_tokens(events: Sequence[Event]) -> list[int]:
    counts = count_each(event.text[:_COUNTED] for event in events)
    return [round(count * max(1, len(event.text) / _COUNTED)) for event, count in zip(events, counts, strict=True)]
