"""The session that a call is about, caught up with its log."""

import time
from pathlib import Path
from typing import NamedTuple

import anyio
import anyio.to_thread
from msgspec.structs import replace

from unabridged.archive.store.database import BRIEF_WAIT
from unabridged.archive.store.event_rows import stored_events
from unabridged.archive.store.sessions import get_session
from unabridged.errors import AmbiguousError, ArchiveError, BadInputError, NotALogError, NotFoundError
from unabridged.events import Kind, Link, Session
from unabridged.logs import callers
from unabridged.logs.folders import LogFolder, log_folders
from unabridged.logs.projects import can_hold_project
from unabridged.sessions import reach
from unabridged.sessions.context import Caller, Context

_WRITE_DELAY = 2.0  # Seconds within which a client logs the call that it has just made.
_QUIET_AFTER_REPLY = 20  # Seconds from which a session counts as waiting for its user.
_QUIET_IN_TURN = 300  # Seconds from which an unfinished turn counts as given up. A model may think for minutes.
_TURN_KINDS = (Kind.PROMPT, Kind.REPLY, Kind.CALL, Kind.RESULT)
_LAST_EVENTS = 30  # Among which the last of these is sought. Notes and the client's notices may follow it.
_MOST_CANDIDATES = 8
_BEHIND = "The log's newest part is missing from this answer."


class FoundSession(NamedTuple):
    session: Session
    notices: list[str]  # Such as that its log could not be caught up.


async def find_session(
    context: Context, name: str | None, *, patient: bool = False, besides: Session | None = None
) -> FoundSession | None:
    """The named session, or else the caller's own. None where that is not known.

    Unless it is `patient`, it does not wait for a busy archive but answers from what is there.
    """
    db, wait = await context.archive.reading(), None if patient else BRIEF_WAIT
    if not name:
        is_local = context.caller.client is not None and not context.caller.remote
        return await _own(context, wait, besides) if is_local else None
    session = await reach.named_session(context, name)
    if context.caller.remote:
        return FoundSession(session, [])
    try:
        if await context.follower.follow_session(session, wait):
            session = await get_session(db, session.handle)
    except (ArchiveError, BadInputError) as error:
        if patient and isinstance(error, ArchiveError):
            raise
        return FoundSession(session, [f"{_BEHIND} {error}"])
    others = [await get_session(db, each, forgotten_too=True) for each in context.follower.others_in_logs(session)]
    branches = [each.handle for each in others if each.link is Link.BRANCH]
    return FoundSession(
        session, [f"Its log was rewritten, and now goes on as session {handle}." for handle in branches]
    )


async def need_session(context: Context, name: str | None, *, patient: bool = False) -> FoundSession:
    if found := await find_session(context, name, patient=patient):
        return found
    raise NotFoundError(
        "This chat has no log that is known here. Pass `session`, as listed by toc(recent=true), "
        "or start one by giving `compact` a `note` or `messages`."
    )


async def locate_caller(context: Context) -> Caller:
    """An editor may start its server in the home folder. The conversation's own log then tells its project."""
    caller, agent = context.caller, callers.known_agent(context.caller.client)
    if caller.remote or not (agent and agent.log_name) or can_hold_project(reach.caller_folder(context)):
        return caller
    identity = callers.conversation_id(agent, caller.meta)
    log = await _await_log(context, agent, identity, _log_folders(context), delay=0) if identity else None
    found = await _session_in(context, log, BRIEF_WAIT) if log else None
    return replace(caller, folder=found.session.project) if found else caller


def result_limit(context: Context) -> int | None:
    """The most bytes of a result that the caller's client passes to its model."""
    agent = callers.known_agent(context.caller.client)
    return context.caller.result_limit or (agent.result_limit if agent else None)


def _log_folders(context: Context) -> list[LogFolder]:
    agent = callers.known_agent(context.caller.client)
    clients = ("", agent.client) if agent else ("",)
    return [folder for folder in log_folders(context.settings.log_folders) if folder.client in clients]


async def _own(context: Context, wait: float | None, besides: Session | None) -> FoundSession | None:
    agent, folders = callers.known_agent(context.caller.client), _log_folders(context)
    if agent and (identity := callers.conversation_id(agent, context.caller.meta)):
        log = await _await_log(context, agent, identity, folders, _WRITE_DELAY)
        return await _session_in(context, log, wait) if log else None
    return await _by_activity(context, folders, wait, besides) if folders else None


async def _await_log(
    context: Context, agent: callers.Agent, identity: str, folders: list[LogFolder], delay: float
) -> Path | None:
    deadline, follower = time.monotonic() + delay, context.follower
    while True:
        log = await anyio.to_thread.run_sync(callers.identified_log, agent, identity, folders, follower.last_caller)
        if log or time.monotonic() >= deadline:
            follower.last_caller = log or follower.last_caller
            return log
        await anyio.sleep(0.015)
        folders = folders or _log_folders(context)


async def _session_in(context: Context, log: Path, wait: float | None) -> FoundSession | None:
    known = context.follower.handle_of(str(log))
    handle, notices = known, []
    try:
        handle = await context.follower.follow(str(log), wait if known else None)
    except NotALogError:
        return None
    except ArchiveError as error:
        if not known or wait is None:
            raise
        notices = [f"{_BEHIND} {error}"]
    session = await get_session(await context.archive.reading(), handle, forgotten_too=True) if handle else None
    return FoundSession(session, notices) if session and not session.forgotten else None


async def _by_activity(
    context: Context, folders: list[LogFolder], wait: float | None, besides: Session | None
) -> FoundSession | None:
    """The one session of the caller's project that is at work."""
    working: list[FoundSession] = []
    for log in (await anyio.to_thread.run_sync(callers.recent_logs, folders))[: 4 * _MOST_CANDIDATES]:
        found = await _session_in(context, log, wait)
        if not found or found.session.link is Link.SUBAGENT or (besides and found.session.id == besides.id):
            continue
        if await reach.is_of_project(context, found.session) and not await _is_idle(context, log, found.session):
            working.append(found)
    if len({found.session.id for found in working}) > 1:
        from unabridged.sessions.listing import session_lines  # It loads pydantic, which hooks do without.

        lines = [each.line() for each in await session_lines(context, [f.session for f in working[:_MOST_CANDIDATES]])]
        raise AmbiguousError("\n".join(["Several sessions here could be this one. Pass yours as `session`:", *lines]))
    return working[0] if working else None


async def _is_idle(context: Context, log: Path, session: Session) -> bool:
    """It has answered and waits for its user, or it stopped in the middle of a turn."""
    db, quiet = await context.archive.reading(), time.time() - callers.modified(log)
    latest = await stored_events(db, session, max(1, session.events - _LAST_EVENTS), session.events)
    last = next((each.event for each in reversed(latest) if each.event.kind in _TURN_KINDS), None)
    if last and last.kind is Kind.CALL and last.detail.echo:
        return False  # A call to us, which may have waited long for the user's approval.
    return quiet > (_QUIET_AFTER_REPLY if last and last.kind is Kind.REPLY else _QUIET_IN_TURN)
