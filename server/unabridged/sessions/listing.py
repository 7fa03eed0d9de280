"""The list of recent sessions."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from unabridged.archive.read.scopes import count_sessions, project_roots
from unabridged.archive.store.sessions import SessionFilter, recent_sessions
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Session
from unabridged.facts.paths import file_name, is_absolute
from unabridged.replies import ReplyPart, read_time, when
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.text.screen import shorten


class SessionLine(ReplyPart):
    id: str
    client: str
    project: str
    title: str
    events: int
    updated: str | None
    parent: str | None

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(
            id=session.handle,
            client=session.client,
            project=session.project,
            title=session.title,
            events=session.events,
            updated=when(session.updated),
            parent=session.parent,
        )

    def line(self) -> str:
        project = f" in {shorten(self.project, 120)}" if self.project else ""
        parent = f", from {self.parent}" if self.parent else ""
        return f"{self.id} {self.updated} {self.client}{project}, {self.events} events{parent}: «{self.title}»"


async def list_sessions(
    context: Context, limit: int = 20, offset: int = 0, project: str | None = None, since: str | None = None
) -> list[SessionLine]:
    """Sessions, newest first, of all within reach or of one project. Subagents are in their parent's `toc`."""
    only, earliest = await _chosen(context, project), read_time("since", since) or 0
    recent = await recent_sessions(await context.archive.reading(), only, limit, offset)
    return await session_lines(context, [each for each in recent if (each.updated or 0) >= earliest])


async def total_sessions(context: Context, project: str | None = None, since: str | None = None) -> int:
    """How many `list_sessions` would give with no limit."""
    only = await _chosen(context, project)
    return await count_sessions(await context.archive.reading(), only, read_time("since", since) or 0)


async def latest_session(context: Context) -> str:
    """The handle of the newest session of the caller's project."""
    only = await reach.of_project(context)
    for session in await recent_sessions(await context.archive.reading(), only, 1):
        return session.handle
    raise NotFoundError("This folder's project has no session. Name one, as listed by `unabridged sessions`, or a log.")


async def project_sessions(context: Context, project: str) -> SessionFilter:
    """`project` is a folder of the project, or the name of its top folder."""
    if context.caller.remote:
        return await reach.of_project(context)
    if file_name(project) == project and project not in (".", "..", "~"):
        await reach.of_project(context)  # Gives sessions of an older release their projects.
        roots = await project_roots(await context.archive.reading(), await reach.listable(context))
        named = [root for root in roots if file_name(root) == project]
        named = named or [root for root in roots if file_name(root).casefold() == project.casefold()]
        if len(named) > 1:
            raise BadInputError(f"Several projects have that name. Give the path of one: {', '.join(named[:10])}.")
        if not named and not (reach.is_owner(context) and Path(project).is_dir()):
            known = ", ".join(sorted({file_name(root) for root in roots})[:20]) or "none yet"
            raise NotFoundError(f"No project is named {project[:80]!r}. Give a path, or one of these names: {known}.")
        project = named[0] if named else project
    project = os.path.expanduser(project)  # noqa: PTH111 - never raises.
    return await reach.of_project(context, project if is_absolute(project) else str(Path(project).resolve()))


async def _chosen(context: Context, project: str | None) -> SessionFilter:
    return await (reach.listable(context) if project is None else project_sessions(context, project))


async def session_lines(context: Context, sessions: Sequence[Session]) -> list[SessionLine]:
    """A parent is named only where the caller could read it."""
    parents = await reach.readable_handles(context, (each.parent for each in sessions if each.parent))
    return [SessionLine.of(each if each.parent in parents else replace(each, parent=None)) for each in sessions]
