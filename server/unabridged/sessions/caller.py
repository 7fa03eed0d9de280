"""The session that a call is about, caught up with its log."""

import os
import time
from pathlib import Path
from typing import NamedTuple

import anyio
import anyio.to_thread

from unabridged.archive.store.database import BRIEF_WAIT
from unabridged.archive.store.event_rows import stored_events
from unabridged.archive.store.sessions import get_session
from unabridged.errors import AmbiguousError, ArchiveError, BadInputError, NotALogError, NotFoundError
from unabridged.events import Kind, Link, Session
from unabridged.logs import callers
from unabridged.logs.folders import LogFolder, log_folders
from unabridged.sessions.context import Context
from unabridged.sessions.listing import SessionLine

_WRITE_DELAY = 2.0  # Seconds within which a client logs the call that it has just made.
_QUIET = 20  # Seconds after its last reply from which a session counts as waiting for its user.
_MOST_CANDIDATES = 8
_BEHIND = "The log's newest part is missing from this answer."


class Found(NamedTuple):
    session: Session
    notices: list[str]  # Such as that its log could not be caught up.


async def find_session(
    context: Context, name: str | None, *, patient: bool = False, besides: Session | None = None
) -> Found | None:
    """The named session, or else the caller's own. None where that is not known.

    Unless it is `patient`, it does not wait for a busy archive but answers from what is there.
    """
    db, wait = await context.archive.reading(), None if patient else BRIEF_WAIT
    if not name:
        is_local = context.caller.client is not None and not context.caller.remote
        return await _own(context, wait, besides) if is_local else None
    session = await get_session(db, name)
    try:
        if not context.caller.remote and await context.follower.follow_session(session, wait):
            session = await get_session(db, session.handle)
    except (ArchiveError, BadInputError) as error:
        if patient and isinstance(error, ArchiveError):
            raise
        return Found(session, [f"{_BEHIND} {error}"])
    others = [await get_session(db, each, forgotten_too=True) for each in context.follower.others_in_logs(session)]
    branches = [each.handle for each in others if each.link is Link.BRANCH]
    return Found(session, [f"Its log was rewritten, and now goes on as session {handle}." for handle in branches])


async def need_session(context: Context, name: str | None, *, patient: bool = False) -> Found:
    if found := await find_session(context, name, patient=patient):
        return found
    raise NotFoundError(
        "This chat has no log that is known here. Pass `session`, as listed by toc(recent=true), "
        "or start one by giving `compact` a `note` or `messages`."
    )


def caller_project(context: Context) -> str | None:
    """The caller's working folder, where it has one on this machine."""
    return None if context.caller.remote else str(Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".").resolve())


def result_limit(context: Context) -> int | None:
    """The most bytes of a result that the caller's client passes to its model."""
    agent = callers.known_agent(context.caller.client)
    return context.caller.result_limit or (agent.result_limit if agent else None)


async def _own(context: Context, wait: float | None, besides: Session | None) -> Found | None:
    agent = callers.known_agent(context.caller.client)
    client = agent.client if agent else ""
    folders = [folder for folder in log_folders(context.settings.log_folders) if folder.client in (client, "")]
    if agent and (identity := callers.conversation_id(agent, context.caller.meta)):
        log = await _await_log(context, agent, identity, folders)
        return await _session_in(context, log, wait) if log else None
    return await _by_activity(context, folders, wait, besides) if folders else None


async def _await_log(context: Context, agent: callers.Agent, identity: str, folders: list[LogFolder]) -> Path | None:
    deadline, follower = time.monotonic() + _WRITE_DELAY, context.follower
    while True:
        log = await anyio.to_thread.run_sync(callers.identified_log, agent, identity, folders, follower.last_caller)
        if log or time.monotonic() > deadline:
            follower.last_caller = log or follower.last_caller
            return log
        await anyio.sleep(0.015)
        folders = folders or [each for each in log_folders(()) if each.client == agent.client]


async def _session_in(context: Context, log: Path, wait: float | None) -> Found | None:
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
    return Found(session, notices) if session and not session.forgotten else None


async def _by_activity(
    context: Context, folders: list[LogFolder], wait: float | None, besides: Session | None
) -> Found | None:
    project, candidates = caller_project(context) or "", []
    for log in (await anyio.to_thread.run_sync(callers.recent_logs, folders))[: 4 * _MOST_CANDIDATES]:
        found = await _session_in(context, log, wait)
        if not found or found.session.link is Link.SUBAGENT or (besides and found.session.id == besides.id):
            continue
        if found.session.project == project or (not found.session.project and callers.is_filed_under(log, project)):
            candidates.append((log, found))
    live = [found for at, (log, found) in enumerate(candidates) if not (at and await _is_idle(context, log, found))]
    if len({found.session.id for found in live}) > 1:
        lines = [SessionLine.of(found.session).line() for found in live[:_MOST_CANDIDATES]]
        raise AmbiguousError("\n".join(["Several sessions here could be this one. Pass yours as `session`:", *lines]))
    return live[0] if live else None


async def _is_idle(context: Context, log: Path, found: Found) -> bool:
    session = found.session
    last = await stored_events(await context.archive.reading(), session, session.events, session.events)
    return all(each.event.kind is Kind.REPLY for each in last) and callers.modified(log) < time.time() - _QUIET
