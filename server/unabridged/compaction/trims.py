"""What earlier trims removed, so that no later card quotes it again."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from unabridged.events import Anchor, Detail, Event, Ref


class Removal(NamedTuple):
    ref: Ref
    fragments: list[str]  # With none, the whole event went.


class Remembered(Struct, omit_defaults=True):
    """The `detail` of one of our compactions."""

    through: int = 0  # The session's last event when it was made.
    removals: list[Removal] = []


def without_removed(
    events: Sequence[Event], anchors: Sequence[Anchor], removals: Sequence[Removal]
) -> tuple[list[Event], list[Anchor]]:
    changed: dict[Ref, Event] = {}
    originals = {event.ref: event for event in events}
    for ref, fragments in removals:
        if ref in originals:
            changed[ref] = _cut(changed.get(ref, originals[ref]), fragments)
    left = []
    for anchor in anchors:
        refs = (Ref(anchor.session, seq, seq) for seq in anchor.seqs)
        if seqs := [ref.first for ref in refs if ref not in changed or anchor.value in changed[ref].text]:
            left.append(replace(anchor, seqs=seqs))
    return [changed.get(event.ref, event) for event in events], left


def _cut(event: Event, fragments: list[str]) -> Event:
    if not fragments:  # Like an echo, it keeps its place and is never quoted.
        return replace(event, text="", detail=Detail(echo=True))
    text, said = event.text, event.detail.said
    for fragment in fragments:
        text, said = text.replace(fragment, "…"), said.replace(fragment, "…")
    return replace(event, text=text, detail=replace(event.detail, said=said))
