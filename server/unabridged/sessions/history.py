"""A session's history: its ancestors' events and its own."""

from bisect import bisect_right

import msgspec
from msgspec.structs import replace

from unabridged.archive.store.compactions import trim_details
from unabridged.compaction.trims import Remembered, Removal, without_removed
from unabridged.events import Anchor, Event, History, Link, Session
from unabridged.facts.branches import split_branches
from unabridged.sessions import reach
from unabridged.sessions.context import Context


async def load_history(context: Context, session: Session, *, with_anchors: bool = True) -> History:
    events: list[Event] = []
    anchors: list[Anchor] = []
    for ancestor, last in await reach.readable_lineage(context, session):
        if ancestor.link is Link.SUBAGENT:  # It never saw its parent's conversation, only its brief.
            events, anchors = [], []
        transcript = await context.transcripts.of(ancestor)
        events.extend(event for event in transcript.events if event.seq <= last)
        found = await transcript.anchors() if with_anchors else []
        anchors.extend(_up_to(anchor, last) for anchor in found if anchor.seqs[0] <= last)
    live, taken_back = ([event for event in each if not event.detail.private] for each in split_branches(events))
    return History(session.handle, live, taken_back, anchors=anchors)


async def trimmed_history(context: Context, session: Session) -> tuple[History, list[Removal]]:
    """The history without what trims have removed from it, and what that was."""
    history, details = (
        await load_history(context, session),
        await trim_details(await context.archive.reading(), session),
    )
    removals = [removal for detail in details for removal in msgspec.json.decode(detail, type=Remembered).removals]
    if removals:
        events, anchors = without_removed(history.events, history.anchors, removals)
        history = replace(history, events=events, anchors=anchors)
    return history, removals


def _up_to(anchor: Anchor, last: int) -> Anchor:
    if anchor.seqs[-1] <= last:
        return anchor
    return Anchor(anchor.value, anchor.kind, anchor.session, anchor.seqs[: bisect_right(anchor.seqs, last)])
