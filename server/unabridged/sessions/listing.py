"""The list of recent sessions."""

from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from unabridged.archive.store.sessions import recent_sessions
from unabridged.events import Session
from unabridged.replies import Part, when
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.text.screen import shorten


class SessionLine(Part):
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
    context: Context, limit: int = 20, offset: int = 0, project: str | None = None
) -> list[SessionLine]:
    """Sessions, newest first, of all within reach or of a folder's project. Subagents are in their parent's `toc`."""
    only = await (reach.listable(context) if project is None else reach.of_project(context, project))
    return await session_lines(context, await recent_sessions(await context.archive.reading(), only, limit, offset))


async def session_lines(context: Context, sessions: Sequence[Session]) -> list[SessionLine]:
    """A parent is named only where the caller could read it."""
    parents = await reach.readable_handles(context, (each.parent for each in sessions if each.parent))
    return [SessionLine.of(each if each.parent in parents else replace(each, parent=None)) for each in sessions]
