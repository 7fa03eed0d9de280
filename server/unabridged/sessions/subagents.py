"""Finds the subagent that each call briefed."""

from contextlib import suppress
from typing import NamedTuple

from unabridged.archive.store.database import BRIEF_WAIT
from unabridged.archive.store.lineage import ancestors, native_name, versions
from unabridged.errors import BadInputError, BusyError
from unabridged.events import Act, Event, History, Kind, Outcome, Ref, Session, Step, pair_calls
from unabridged.sessions import reach
from unabridged.sessions.context import Context

_CLOCK_SLACK = 2.0  # Seconds by which a subagent's log may seem to begin before the call that briefed it.


class Subagent(NamedTuple):
    session: Session
    name: str  # The id by which its parent's log knows it.
    briefs: list[str]  # Its prompts.


async def catch_up_subagents(context: Context, session: Session, history: History) -> None:
    """Archive what is new in their logs. If the archive is busy, or a log has only just begun, go on without it."""
    if context.caller.remote:
        return
    db = await context.archive.reading()
    children = await _children(context, session)
    named = {step.result.detail.agent for step in _delegations(history) if step.result} - {""}
    with suppress(BusyError):
        for name in named - {await native_name(db, child) for child in children}:
            with suppress(BadInputError):
                await context.follower.follow_subagent(session, name, BRIEF_WAIT)
        for child in children:
            with suppress(BadInputError):
                await context.follower.follow_session(child, BRIEF_WAIT)


async def subagents_around(context: Context, session: Session) -> list[Subagent]:
    """All that a call in the session's history may have briefed."""
    db, found = await context.archive.reading(), []
    for child in await _children(context, session):
        events = (await context.transcripts.of(child)).events
        briefs = [event.text.strip() for event in events if event.kind is Kind.PROMPT]
        found.append(Subagent(child, await native_name(db, child), briefs))
    return found


def match_briefs(history: History, candidates: list[Subagent]) -> dict[Ref, Session]:
    """By the id in the call's result, or else by the text of the brief."""
    steps, briefed = _delegations(history), {}
    waiting = sorted(candidates, key=lambda each: (each.session.started or 0, each.session.id))
    for fits in (_is_named, _has_brief):
        for step in steps:
            found = next((each for each in waiting if fits(step, each)), None)
            if found and step.call.ref not in briefed:
                briefed[step.call.ref] = found.session
                waiting.remove(found)
    return briefed


async def _children(context: Context, session: Session) -> list[Session]:
    # Claude Code files the subagents of a subagent under the main session, which is among its ancestors.
    db = await context.archive.reading()
    parents = {each.id: each for each in [*await versions(db, session), *await ancestors(db, session)]}
    return [child for parent in parents.values() for child in await reach.readable_subagents(context, parent)]


def _delegations(history: History) -> list[Step]:
    steps = pair_calls(history.taken_back) + pair_calls(history.events)
    return sorted(
        (step for step in steps if step.call.detail.act is Act.DELEGATE), key=lambda step: step.call.time or 0
    )


def _is_named(step: Step, subagent: Subagent) -> bool:
    return step.result is not None and step.result.detail.agent == subagent.name


def _has_brief(step: Step, subagent: Subagent) -> bool:
    brief = step.call.text.strip()
    if not brief or _never_ran(step) or _began_before(subagent.session, step.call):
        return False
    # A call's text may have the brief among its other arguments.
    return any(text and (text == brief or f"\n{text}\n" in f"\n{brief}\n") for text in subagent.briefs)


def _never_ran(step: Step) -> bool:
    return step.result is not None and step.result.detail.outcome is Outcome.REJECTED


def _began_before(subagent: Session, call: Event) -> bool:
    return subagent.started is not None and call.time is not None and subagent.started < call.time - _CLOCK_SLACK
