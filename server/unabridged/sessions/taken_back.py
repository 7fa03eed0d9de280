"""Which events were taken back, for the tools that show them all the same."""

from unabridged.archive.read.histories import hidden_events
from unabridged.archive.store.lineage import ancestors, versions
from unabridged.events import History, Link, Ref, Session
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history

LABEL = "taken back"


async def taken_back_seqs(context: Context, session: Session, seen_from: Session | None = None) -> frozenset[int]:
    """`seen_from` may be a descendant, which can go on from turns that its ancestor later took back."""
    db = await context.archive.reading()
    if session.link is Link.SUBAGENT and await _brief_was_taken_back(context, session):
        return frozenset(range(1, session.events + 1))
    if not session.hides:
        return frozenset()
    is_heir = seen_from and seen_from.link is not Link.SUBAGENT and session in await ancestors(db, seen_from)
    judge = seen_from if seen_from and is_heir else session

    async def work_out() -> frozenset[Ref]:
        return (await hidden_events(db, judge)).taken_back

    refs = await context.memo.get((LABEL, judge.id), [session, *await versions(db, judge)], work_out)
    return frozenset(ref.first for ref in refs if ref.session == session.handle)


async def _brief_was_taken_back(context: Context, subagent: Session) -> bool:
    line = await ancestors(await context.archive.reading(), subagent)
    parent = next((each for each in line if each.link is not Link.SUBAGENT), None)
    if parent is None or parent.forgotten or not await taken_back_seqs(context, parent):
        return False
    history = await load_history(context, parent)
    briefed = (history.subagents.get(event.ref) for event in history.taken_back)
    return any(child and _includes(child, subagent.handle) for child in briefed)


def _includes(history: History, handle: str) -> bool:
    return history.session == handle or any(_includes(child, handle) for child in history.subagents.values())
