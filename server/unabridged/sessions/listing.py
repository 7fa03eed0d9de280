"""The list of recent sessions."""

from typing import Self

from unabridged.archive.store.sessions import recent_sessions
from unabridged.events import Session
from unabridged.replies import Part, when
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
    """Sessions, newest first. Subagents are listed in their parent's `toc`."""
    return list(map(SessionLine.of, await recent_sessions(await context.archive.reading(), limit, offset, project)))
