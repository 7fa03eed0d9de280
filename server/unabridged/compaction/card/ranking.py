"""How likely each anchor is to be needed next.

The weights are rounded from a fit to which names the next 30 calls used, at many cuts of real logs.
"""

from collections.abc import Sequence
from typing import NamedTuple

from unabridged.compaction.card.story import Story
from unabridged.events import Act, Anchor, AnchorKind, Kind

# What the agent typed itself it types again; what a command printed it seldom does.
_EVENTS = {Kind.CALL: 3.0, Kind.REPLY: 1.7, Kind.PROMPT: 1.0, Kind.NOTE: 3.0, Kind.REASONING: 0.8, Kind.INJECTED: 0.7}
_RESULTS = {Act.READ: 1.1, Act.SEARCH: 0.6, Act.EDIT: 0.25, Act.RUN: 0.1}
_OTHER_RESULT = 0.3
_KINDS = {
    AnchorKind.FILE: 1.7,
    AnchorKind.FLAG: 2.2,
    AnchorKind.ERROR: 2.2,
    AnchorKind.COMMIT: 0.6,
    AnchorKind.UUID: 0.5,
    AnchorKind.VERSION: 0.4,
    AnchorKind.CONFIG: 0.4,
    AnchorKind.PATH: 0.4,
    AnchorKind.LITERAL: 0.3,
}
_HALF_LIFE = 6
_LINE_COST = 8  # Characters that showing a name takes beside its own.


class Name(NamedTuple):
    score: float
    value: str
    places: list[int]  # The indexes of the events that hold it.

    @property
    def need(self) -> float:
        """How likely it is to be used, whatever its length."""
        return self.score * (len(self.value) + _LINE_COST)


def rank_anchors(story: Story, anchors: Sequence[Anchor]) -> list[Name]:
    """Best first, by use for their length."""
    weights = _event_weights(story)
    indexes: dict[str, dict[int, int]] = {}
    for at, event in enumerate(story.events):
        if weights[at]:
            indexes.setdefault(event.session, {})[event.seq] = at
    found: dict[str, tuple[AnchorKind, list[int]]] = {}
    for anchor in anchors:
        index = indexes.get(anchor.session, {})
        if len(anchor.value) > 3 and (places := [index[seq] for seq in anchor.seqs if seq in index]):
            found.setdefault(anchor.value, (anchor.kind, []))[1].extend(places)
    names = [
        Name(
            sum(map(weights.__getitem__, places)) ** 0.8 * _KINDS.get(kind, 1) / (len(value) + _LINE_COST),
            value,
            places,
        )
        for value, (kind, places) in found.items()
    ]
    return sorted(names, key=lambda name: -name.score)


def _event_weights(story: Story) -> list[float]:
    results = {id(action.result): action for action in story.actions}
    weights = []
    for at, event in enumerate(story.events):
        weight = 0.0 if event.detail.echo else _EVENTS.get(event.kind, 0.0)
        if event.detail.act in (Act.SET_TODOS, Act.CHANGE_TODOS):  # The card quotes what is worth having of these.
            weight = 0.0
        elif action := results.get(id(event)):
            viewed = action.commands and all(command.only_looks for command in action.commands)
            weight = _RESULTS.get(action.act, _OTHER_RESULT) if action.act and not viewed else _OTHER_RESULT
        # Each name in a long text matters a little less.
        weights.append(weight * story.recency(at, _HALF_LIFE) / (1 + len(event.text) / 300) ** 0.15)
    return weights
