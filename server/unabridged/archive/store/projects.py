"""Each session's project. It is stored when first seen, since the folder may be gone when it is next asked for."""

from collections.abc import Iterable

from unabridged.archive.store.connection import Connection
from unabridged.logs.projects import NO_PROJECT, fingerprint, is_present, is_unique, project_root

# Of a log that records no folder, though its client works in one. It is not among the sessions that have no project.
UNKNOWN_PROJECT = "?"
_WITHOUT_FOLDERS = ("messages", "claude-ai")


async def has_unplaced(db: Connection) -> bool:
    return bool(await db.value("SELECT 1 FROM sessions WHERE root IS NULL"))


async def place_sessions(db: Connection) -> None:
    """Give a project to each session that has none yet: new ones, and those that an earlier release archived."""
    for folder, client in await db.rows("SELECT DISTINCT project, client FROM sessions WHERE root IS NULL"):
        root = project_root(folder) if folder or client in _WITHOUT_FOLDERS else UNKNOWN_PROJECT
        await db.rows(
            "UPDATE sessions SET root = ?, fingerprint = ? WHERE root IS NULL AND project = ? AND client = ?",
            *(root, fingerprint(root), folder, client),
        )


async def root_of(db: Connection, session_id: int) -> str:
    root, folder = await db.row("SELECT root, project FROM sessions WHERE id = ?", session_id)
    return project_root(folder) if root is None else str(root)


async def set_root(db: Connection, session_ids: Iterable[int], root: str) -> None:
    mark = fingerprint(root)
    rows = [(root, mark, each) for each in session_ids]
    await db.run_each("UPDATE sessions SET root = ?, fingerprint = ? WHERE id = ? AND NOT forgotten", rows)


async def follow_log(db: Connection, session_id: int, last_folder: str) -> None:
    """A session whose project is gone, and whose log goes on in another, has been moved there."""
    old, mark = await db.row("SELECT root, fingerprint FROM sessions WHERE id = ?", session_id)
    if old == NO_PROJECT or is_present(old) or not is_present(last_folder) or not (new := project_root(last_folder)):
        return
    moved = [session_id]
    if mark == fingerprint(new):  # It is the same folder, so its other sessions have moved too.
        rows = await db.rows("SELECT id FROM sessions WHERE root = ? AND fingerprint = ?", old, mark)
        moved = [each for (each,) in rows]
    await set_root(db, moved, new)


async def left_behind(db: Connection, root: str) -> list[int]:
    """The sessions that were archived when this very folder had another name."""
    if not is_unique(mark := fingerprint(root)):
        return []
    rows = await db.rows("SELECT id, root FROM sessions WHERE fingerprint = ? AND root != ?", mark, root)
    gone = {old for old in {old for _, old in rows} if fingerprint(old) != mark}
    return [session_id for session_id, old in rows if old in gone]


async def logs_of_unknown_project(db: Connection) -> list[tuple[int, str]]:
    return await db.rows(
        """SELECT DISTINCT s.id, path FROM sessions AS s JOIN threads ON session = s.id
           JOIN sources ON sources.id = source WHERE root = ?""",
        UNKNOWN_PROJECT,
    )
