"""Who may list, read and write which sessions. Whatever answers a caller gets its sessions from here.

    caller                        lists, searches and writes    reads and resumes
    the owner                     all                           all
    local                         its project's                 any whose handle it has
    local, with reach = "all"     all                           all
    over HTTP                     its token's                   its token's

A session that a caller may not read is, in every word of the answer, one that does not exist.
Private events are for the owner alone.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from unabridged.archive.ingest.supplied import start_session
from unabridged.archive.read.scopes import Extent, session_scope
from unabridged.archive.store import projects
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.lineage import SessionUpTo, lineage, subagents
from unabridged.archive.store.sessions import (
    EVERY_SESSION,
    SessionFilter,
    only_session,
    passing,
    sessions_with_handle,
    sessions_with_id,
)
from unabridged.archive.store.tokens import BEFORE_TOKENS, LOCAL, assign_session
from unabridged.errors import OutOfReachError
from unabridged.events import Event, Session
from unabridged.logs.callers import is_filed_under, known_agent
from unabridged.logs.projects import NO_PROJECT, can_hold_project, project_root
from unabridged.sessions.context import Context
from unabridged.text.screen import shorten

HOW_TO_WIDEN = 'The user can open every project with the setting reach = "all".'
_LOCAL_TOKENS = (LOCAL, BEFORE_TOKENS)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def is_owner(context: Context) -> bool:
    return context.caller.client is None and not context.caller.remote


def is_kept_to_project(context: Context) -> bool:
    return not (is_owner(context) or context.caller.remote or context.settings.reach == "all")


def caller_folder(context: Context) -> str:
    """The caller's working folder on this machine. Empty if it has none."""
    agent = known_agent(context.caller.client)
    client = agent.client if agent else ""
    if context.caller.remote or client == "claude-desktop":  # It starts a server in any folder.
        return ""
    # Whatever Claude Code starts inherits its variable, so for another client that says nothing.
    stated = os.environ.get("CLAUDE_PROJECT_DIR") if client == "claude-code" else None
    with suppress(OSError):  # The folder has been deleted.
        return context.caller.folder or str(Path(stated or ".").resolve())
    return ""


# Listing and searching.


async def listable(context: Context) -> SessionFilter:
    """The sessions that the caller may learn of without having their handles."""
    return await of_project(context) if is_kept_to_project(context) else _readable(context)


async def of_project(context: Context, folder: str | None = None) -> SessionFilter:
    """The sessions of a folder's project, by default the caller's. A token's sessions are its project."""
    if context.caller.remote:
        return _readable(context)
    own = caller_folder(context)
    if folder is not None and is_kept_to_project(context) and project_root(folder) != project_root(own):
        raise OutOfReachError(f"That folder is of another project. {HOW_TO_WIDEN}")
    return SessionFilter(await settle_project(context, own if folder is None else folder), _LOCAL_TOKENS)


async def beside(context: Context, session: Session) -> SessionFilter:
    """The sessions of this session's project. Having one handle does not open the rest of them."""
    if not await is_listable(context, session):
        raise OutOfReachError(f"Only {session.handle} itself can be searched: it is of another project. {HOW_TO_WIDEN}")
    root = await projects.root_of(await context.archive.reading(), session.id)
    if context.caller.remote or is_kept_to_project(context) or root in (NO_PROJECT, projects.UNKNOWN_PROJECT):
        return await of_project(context)
    return await of_project(context, root)


def describe(only: SessionFilter) -> str:
    """Words that can follow "the sessions"."""
    if only.root is None:
        return "of the archive" if only == EVERY_SESSION else "of this token"
    return f"of {shorten(only.root, 200)}" if only.root else "that have no project"


async def is_listable(context: Context, session: Session) -> bool:
    return bool(await _among(context, await listable(context), [session]))


async def is_of_project(context: Context, session: Session) -> bool:
    return bool(await _among(context, await of_project(context), [session]))


async def settle_project(context: Context, folder: str) -> str:
    """The folder's project, once the archive knows of all that belongs to it. Only the first call has to write."""
    db, root = await context.archive.reading(), project_root(folder)
    if await projects.has_unplaced(db):
        async with context.archive.writing() as writer:
            await projects.place_sessions(writer)
    strays = await projects.left_behind(db, root) + await _filed_under(context, folder) if root else []
    if strays:
        async with context.archive.writing() as writer:
            await projects.set_root(writer, strays, root)
    return root


async def _filed_under(context: Context, folder: str) -> list[int]:
    """The sessions that record no folder, and whose client keeps them with this one's."""
    logs = await projects.logs_of_unknown_project(await context.archive.reading())
    unseen = [(session_id, log) for session_id, log in logs if (log, folder) not in context.filed_elsewhere]
    found = [session_id for session_id, log in unseen if is_filed_under(Path(log), folder)]
    context.filed_elsewhere.update((log, folder) for session_id, log in unseen if session_id not in found)
    return found


# Reading.


async def named_session(context: Context, name: str, *, forgotten_too: bool = False) -> Session:
    """The session with this handle, or with this id of its client's or its program's."""
    db, name = await context.archive.reading(), name.strip()
    found = await sessions_with_handle(db, name, _readable(context))
    if not found:
        found = await sessions_with_id(db, name, _readable(context))
        # Only a UUID is as hard to guess as a handle. Other ids are paths or plain words.
        is_open = not is_kept_to_project(context) or _UUID.fullmatch(name)
        if found and (len(found) > 1 or not is_open):
            found = await _among(context, await of_project(context), found) or (found if is_open else [])
    return only_session(name, found, forgotten_too=forgotten_too)


async def readable(context: Context, sessions: Sequence[Session]) -> list[Session]:
    return await _among(context, _readable(context), sessions)


async def readable_handles(context: Context, handles: Iterable[str]) -> dict[str, Session]:
    """Those of these handles that lead the caller to a session."""
    db, only = await context.archive.reading(), _readable(context)
    found = [session for handle in dict.fromkeys(handles) for session in await sessions_with_handle(db, handle, only)]
    return {session.handle: session for session in found if not session.forgotten}


async def readable_lineage(context: Context, session: Session) -> list[SessionUpTo]:
    stretches = await lineage(await context.archive.reading(), session)
    allowed = await readable(context, [each.session for each in stretches])
    return [each for each in stretches if each.session in allowed]


async def reads_all_before(context: Context, session: Session) -> bool:
    """Whether a card that was made for someone else can hold nothing from beyond this caller's reach."""
    stretches = await lineage(await context.archive.reading(), session)
    return len(stretches) == len(await readable(context, [each.session for each in stretches]))


async def readable_subagents(context: Context, session: Session) -> list[Session]:
    return await readable(context, await subagents(await context.archive.reading(), session))


async def readable_family(context: Context, session: Session) -> list[Extent]:
    """What a search of the session covers: itself, its ancestors and their subagents."""
    db = await context.archive.reading()
    extents = await session_scope(db, session)
    allowed = await passing(db, _readable(context), [each.session_id for each in extents])
    return [each for each in extents if each.session_id in allowed]


def may_see(context: Context, event: Event) -> bool:
    return not event.detail.private or is_owner(context)


def visible(context: Context, events: Iterable[Event]) -> list[Event]:
    return [event for event in events if may_see(context, event)]


async def visible_events(context: Context, session: Session) -> list[Event]:
    return visible(context, (await context.transcripts.of(session)).events)


def _readable(context: Context) -> SessionFilter:
    if token := context.caller.token:
        return SessionFilter(tokens=token.reaches)
    return EVERY_SESSION


async def _among(context: Context, only: SessionFilter, sessions: Sequence[Session]) -> list[Session]:
    allowed = await passing(await context.archive.reading(), only, [each.id for each in sessions])
    return [each for each in sessions if each.id in allowed]


# Writing.


async def may_write(context: Context, session: Session) -> bool:
    if session.handle == context.follower.handle_of(str(context.follower.last_caller)):
        return not context.caller.remote  # Its own conversation, wherever that began.
    if await is_listable(context, session):
        return True
    # A program goes on with a list that came from a file, or from a release that gave lists no project.
    is_program = is_kept_to_project(context) and known_agent(context.caller.client) is None
    return is_program and bool(await _among(context, SessionFilter(NO_PROJECT, _LOCAL_TOKENS), [session]))


async def check_write(context: Context, session: Session) -> None:
    if not await may_write(context, session):
        raise OutOfReachError(
            f"Nothing was written: {session.handle} is not a session of this project. "
            f'Carry on from it with toc(session="{session.handle}", resume=true). {HOW_TO_WIDEN}'
        )


async def new_session(context: Context, db: Connection, continuing: Session | None = None) -> Session:
    """A session with no log, in the caller's project or of its token. `db` is in a transaction."""
    folder = continuing.project if continuing and is_owner(context) else caller_folder(context)
    session = await start_session(db, folder if can_hold_project(folder) else "")
    if context.caller.token:
        await assign_session(db, session.id, context.caller.token)
    return session
