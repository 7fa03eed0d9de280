"""A session's history: its ancestors' events, its own and its subagents'."""

import anyio.to_thread
import msgspec
from msgspec.structs import replace

from unabridged.archive.read.histories import branches_of
from unabridged.archive.store.compactions import trim_details
from unabridged.compaction.trims import Removal, StoredRemovals, without_removed
from unabridged.events import Act, Event, History, Session
from unabridged.facts.gather import find_facts
from unabridged.facts.types import Facts
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.sessions.subagents import catch_up_subagents, match_briefs, subagents_around


async def load_history(context: Context, session: Session) -> History:
    return await _with_subagents(context, session, await _own_history(context, session), {session.id})


async def facts_of(context: Context, history: History) -> Facts:
    """Those of the latest history are kept, so the result is shared between calls: do not change it."""
    return await context.memo.get("facts", history, lambda: anyio.to_thread.run_sync(find_facts, history))


async def _own_history(context: Context, session: Session) -> History:
    async def load(each: Session) -> list[Event]:
        return (await context.transcripts.of(each)).events if await reach.readable(context, [each]) else []

    branches = await branches_of(await context.archive.reading(), session, load)
    live, taken_back = ([event for event in each if not event.detail.private] for each in branches)
    return History(session.handle, live, taken_back)


async def _with_subagents(context: Context, session: Session, history: History, taken: set[int]) -> History:
    """`taken` holds the ids of the sessions that have their place already, at whatever depth."""
    if not any(event.detail.act is Act.DELEGATE for event in history.events + history.taken_back):
        return history
    await catch_up_subagents(context, session, history)
    candidates = [each for each in await subagents_around(context, session) if each.session.id not in taken]
    briefed = match_briefs(history, candidates)
    taken.update(child.id for child in briefed.values())
    subagents = {
        call: await _with_subagents(context, child, await _own_history(context, child), taken)
        for call, child in briefed.items()
    }
    return replace(history, subagents=subagents)


async def trimmed_history(context: Context, session: Session) -> tuple[History, list[Removal]]:
    """The history without what trims have removed from it, and what that was."""
    history, details = (
        await load_history(context, session),
        await trim_details(await context.archive.reading(), session),
    )
    removals = [removal for detail in details for removal in msgspec.json.decode(detail, type=StoredRemovals).removals]
    if removals:
        history = replace(history, events=without_removed(history.events, removals))
    return history, removals
