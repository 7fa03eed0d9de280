"""Every session at once, with its project."""

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.projects import UNKNOWN_PROJECT
from unabridged.archive.store.sessions import SESSION_PASSES, SessionFilter, select_sessions
from unabridged.events import Session


async def sessions_with_projects(db: Connection, only: SessionFilter) -> list[tuple[Session, str]]:
    """Newest first, subagents included. The project is empty where there is none, or it is not known."""
    sessions = await select_sessions(
        db, f"NOT s.forgotten AND {SESSION_PASSES} ORDER BY s.updated DESC, s.id DESC", *only.values
    )
    roots = dict(await db.rows("SELECT id, nullif(coalesce(root, project), ?) FROM sessions", UNKNOWN_PROJECT))
    return [(session, roots.get(session.id) or "") for session in sessions]
