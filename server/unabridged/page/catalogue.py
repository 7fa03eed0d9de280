"""The archive's sessions by project, each with those that descend from it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from unabridged.archive.read.catalogue import sessions_with_projects
from unabridged.events import Link, Session
from unabridged.library import Library
from unabridged.sessions import reach


class Catalogue(NamedTuple):
    sessions: dict[str, Session]  # By handle.
    projects: dict[str, list[Session]]  # Those that descend from no other. The latest comes first.
    children: dict[str, list[Session]]  # By the parent's handle, oldest first.
    project_of: dict[str, str]

    def subagents(self, session: Session) -> list[Session]:
        return [child for child in self.children.get(session.handle, ()) if child.link is Link.SUBAGENT]

    def sequels(self, session: Session) -> list[Session]:
        """Its forks and continuations, and theirs. They are listed flat, since a chain may be hundreds long."""
        found, waiting = [], [session]
        while waiting:
            found.append(parent := waiting.pop())
            waiting += [each for each in self.children.get(parent.handle, ())[::-1] if each.link is not Link.SUBAGENT]
        return found[1:]


async def load_catalogue(library: Library) -> Catalogue:
    found = await sessions_with_projects(await library.archive.reading(), await reach.listable(library))
    sessions = {session.handle: session for session, _ in found}
    project_of = {session.handle: project for session, project in found}
    children = defaultdict(list)
    for session in reversed(sessions.values()):
        if session.parent in sessions:
            children[session.parent].append(session)
    projects = defaultdict(list)
    for first in _first_ancestors(sessions):
        projects[project_of[first.handle]].append(first)
    return Catalogue(sessions, dict(projects), dict(children), project_of)


def _first_ancestors(sessions: dict[str, Session]) -> Iterable[Session]:
    """A family is as recent as its latest member."""
    firsts = {}
    for session in sessions.values():
        while session.parent in sessions:
            session = sessions[session.parent]
        firsts[session.handle] = session
    return firsts.values()
