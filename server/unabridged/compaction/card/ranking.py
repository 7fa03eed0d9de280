"""How likely each anchor is to be needed next."""

from collections.abc import Sequence
from typing import NamedTuple

from unabridged.compaction.card.story import Story
from unabridged.events import Anchor, Kind

_KINDS = {Kind.PROMPT: 2.0, Kind.REPLY: 1.0, Kind.CALL: 2.0, Kind.RESULT: 0.5}


class Name(NamedTuple):
    score: float
    value: str
    places: list[int]  # The indexes of the events that hold it.


def rank_anchors(story: Story, anchors: Sequence[Anchor]) -> list[Name]:
    index = {(event.session, event.seq): at for at, event in enumerate(story.events)}
    weights = [_KINDS.get(event.kind, 0) * story.recency(at, 20) for at, event in enumerate(story.events)]
    names = []
    for anchor in anchors:
        places = [at for seq in anchor.seqs if weights[at := index[anchor.session, seq]]]
        if places and '"' not in anchor.value:
            names.append(Name(sum(weights[at] for at in places) / (len(anchor.value) + 8), anchor.value, places))
    return sorted(names, reverse=True)
