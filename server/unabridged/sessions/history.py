"""A session's history: its ancestors' events and its own."""

from bisect import bisect_right
from typing import NamedTuple

import msgspec

from unabridged.archive.store.compactions import trim_details
from unabridged.archive.store.lineage import lineage
from unabridged.compaction.trims import Remembered, Removal, without_removed
from unabridged.events import Anchor, Event, Link, Session
from unabridged.sessions.context import Context


class History(NamedTuple):
    events: list[Event]
    anchors: list[Anchor]


async def load_history(context: Context, session: Session, *, with_anchors: bool = True) -> History:
    history = History([], [])
    for ancestor, last in await lineage(await context.archive.reading(), session):
        if ancestor.link is Link.SUBAGENT:  # It never saw its parent's conversation, only its brief.
            history = History([], [])
        transcript = await context.transcripts.of(ancestor)
        history.events.extend(event for event in transcript.events if event.seq <= last)
        anchors = await transcript.anchors() if with_anchors else []
        history.anchors.extend(_up_to(anchor, last) for anchor in anchors if anchor.seqs[0] <= last)
    return history


async def trimmed_history(context: Context, session: Session) -> tuple[History, list[Removal]]:
    """The history without what trims have removed from it, and what that was."""
    history, details = (
        await load_history(context, session),
        await trim_details(await context.archive.reading(), session),
    )
    removals = [removal for detail in details for removal in msgspec.json.decode(detail, type=Remembered).removals]
    if removals:
        history = History(*without_removed(*history, removals))
    return history, removals


def _up_to(anchor: Anchor, last: int) -> Anchor:
    if anchor.seqs[-1] <= last:
        return anchor
    return Anchor(anchor.value, anchor.kind, anchor.session, anchor.seqs[: bisect_right(anchor.seqs, last)])
