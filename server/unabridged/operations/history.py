"""A session's history: its ancestors' events and its own."""

from bisect import bisect_right
from typing import NamedTuple

from unabridged.archive.lineage import lineage
from unabridged.events import Anchor, Event, Link, Session
from unabridged.operations.context import Context


class History(NamedTuple):
    events: list[Event]
    anchors: list[Anchor]


async def load_history(context: Context, session: Session) -> History:
    history = History([], [])
    for ancestor, last in await lineage(await context.archive.reading(), session):
        if ancestor.link is Link.SUBAGENT:  # It never saw its parent's conversation, only its brief.
            history = History([], [])
        transcript = await context.transcripts.of(ancestor)
        history.events.extend(event for event in transcript.events if event.seq <= last)
        history.anchors.extend(_up_to(anchor, last) for anchor in await transcript.anchors() if anchor.seqs[0] <= last)
    return history


def _up_to(anchor: Anchor, last: int) -> Anchor:
    if anchor.seqs[-1] <= last:
        return anchor
    return Anchor(anchor.value, anchor.kind, anchor.session, anchor.seqs[: bisect_right(anchor.seqs, last)])
