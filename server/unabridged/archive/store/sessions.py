"""Sessions: their handles, and how they are found."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.projects import follow_log, place_sessions
from unabridged.archive.store.titles import as_title
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import Link, Session
from unabridged.logs.entries import Thread
from unabridged.text.screen import screen_text
from unabridged.text.shown import shown

WAS_FORGOTTEN = "was forgotten by the archive's owner"
_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_DIGITS = "23456789"
_HANDLE_LENGTH = 6
_SELECT = """SELECT s.id, s.handle, s.client, s.project, s.title, s.events, s.started, s.updated, p.handle AS parent,
    s.parent_seq, s.revision, s.text_size AS size, s.link, s.forgotten, s.hides, s.derivation,
    EXISTS (SELECT 1 FROM sessions WHERE parent = s.id AND link = 'subagent') AS has_subagents
    FROM sessions s LEFT JOIN sessions p ON p.id = s.parent"""
# The table `line`: the session ?1 and its ancestors, each with the last of its events that leads up to the session.
LINE = """WITH RECURSIVE line (id, last, depth) AS (
    SELECT id, events, 0 FROM sessions WHERE id = ?1
    UNION ALL SELECT parent, parent_seq, depth + 1 FROM sessions JOIN line USING (id) WHERE parent NOT NULL)"""
# The ids of the session ?1 and of all that parent links join it to.
RELATIVES = f"""{LINE}, tree (id) AS (
    SELECT id FROM line UNION SELECT s.id FROM tree JOIN sessions AS s ON s.parent = tree.id) SELECT id FROM tree"""


class SessionFilter(NamedTuple):
    root: str | None = None  # Only this project's.
    tokens: tuple[int, ...] | None = None  # Only those made with these.

    @property
    def values(self) -> tuple[str | None, str | None]:
        """The parameters of `SESSION_PASSES`."""
        return self.root, None if self.tokens is None else json.dumps(self.tokens)


EVERY_SESSION = SessionFilter()
SESSION_PASSES = "(?1 IS NULL OR s.root = ?1) AND (?2 IS NULL OR s.token IN (SELECT value FROM json_each(?2)))"


async def select_sessions(db: Connection, where: str, *values: object) -> list[Session]:
    """Sessions by a condition on `s`. For this package alone: callers above it write no SQL.

    Every door finds its sessions here, so this is where those of an older release are brought up to date.
    """
    rows = await db.named(_session, f"{_SELECT} WHERE {where}", *values)
    if db.upgrade and (outdated := [session.id for session, is_outdated in rows if is_outdated]):
        await db.upgrade(outdated)
        rows = await db.named(_session, f"{_SELECT} WHERE {where}", *values)
    return [session for session, _ in rows]


def _session(link: str | None, forgotten: int, hides: int, derivation: int, **fields: Any) -> tuple[Session, bool]:
    session = Session(**fields, link=Link(link) if link else None, forgotten=bool(forgotten), hides=bool(hides))
    return session, derivation < DERIVATION and not forgotten


async def upgrade_namesakes(db: Connection, threads: Iterable[Thread]) -> None:
    """Bring up to date the sessions that these threads may be matched with or linked to."""
    names = [name for each in threads for name in (each.native_id, each.parent_id, each.base and each.base.rollout_id)]
    await select_sessions(
        db,
        """s.derivation < ?2 AND (s.native_id IN (SELECT value FROM json_each(?1))
           OR s.parent IS NULL AND s.parent_native_id IN (SELECT value FROM json_each(?1)))""",
        *(json.dumps(list(filter(None, names))), DERIVATION),
    )


async def session_by_id(db: Connection, session_id: int) -> Session:
    (session,) = await select_sessions(db, "s.id = ?", session_id)
    return session


async def get_session(db: Connection, name: str, *, forgotten_too: bool = False) -> Session:
    """The session with this handle or id, whoever asks. A name from a caller goes to `reach.named_session`."""
    found = await sessions_with_handle(db, name) or await sessions_with_id(db, name)
    return only_session(name, found, forgotten_too=forgotten_too)


async def sessions_with_handle(db: Connection, handle: str, only: SessionFilter = EVERY_SESSION) -> list[Session]:
    return await select_sessions(db, f"{SESSION_PASSES} AND s.handle = ?3", *only.values, _clean(handle))


async def sessions_with_id(db: Connection, name: str, only: SessionFilter = EVERY_SESSION) -> list[Session]:
    """By their client's id, or else by the id that a program gave its thread."""
    condition = f"{SESSION_PASSES} AND s.native_id = ?3 AND s.agent_id = '' AND s.replaced_by IS NULL"
    found = await select_sessions(db, condition, *only.values, _clean(name))
    return found or await select_sessions(db, condition, *only.values, f"thread:{_clean(name)}")


def only_session(name: str, found: list[Session], *, forgotten_too: bool = False) -> Session:
    """The one that `name` means, among those that have it."""
    name, found = _clean(name), [session for session in found if not session.forgotten] or found[:1]
    if not found:
        raise NotFoundError(f"No session {name!r}. List sessions with toc(recent=true) or `unabridged sessions`.")
    if len(found) > 1:
        handles = ", ".join(session.handle for session in found[:20])
        raise BadInputError(f"Several sessions have the id {name}. Name one of: {handles}.")
    if found[0].forgotten and not forgotten_too:
        raise NotFoundError(f"Session {found[0].handle} {WAS_FORGOTTEN}. Its text is gone.")
    return found[0]


def _clean(name: str) -> str:
    return screen_text(name[:200]).strip()


async def passing(db: Connection, only: SessionFilter, session_ids: list[int]) -> set[int]:
    if only == EVERY_SESSION or not session_ids:
        return set(session_ids)
    rows = await db.rows(
        f"SELECT id FROM sessions AS s WHERE id IN (SELECT value FROM json_each(?3)) AND {SESSION_PASSES}",
        *(*only.values, json.dumps(session_ids)),
    )
    return {session_id for (session_id,) in rows}


async def recent_sessions(db: Connection, only: SessionFilter, limit: int, offset: int = 0) -> list[Session]:
    """Newest first, without subagents."""
    return await select_sessions(
        db,
        f"""NOT s.forgotten AND (s.link IS NOT 'subagent' OR s.parent IS NULL) AND {SESSION_PASSES}
            ORDER BY s.updated DESC, s.id DESC LIMIT ?3 OFFSET ?4""",
        *(*only.values, limit, offset),
    )


async def sessions_of_source(db: Connection, source_id: int) -> list[Session]:
    return await select_sessions(db, "s.id IN (SELECT session FROM threads WHERE source = ?) ORDER BY s.id", source_id)


async def log_paths(db: Connection, session: Session) -> list[str]:
    """The files in which the session has been seen."""
    rows = await db.rows(
        "SELECT DISTINCT path FROM threads JOIN sources ON sources.id = source WHERE session = ?", session.id
    )
    return [path for (path,) in rows]


async def create_session(db: Connection, thread: Thread, salt: str = "") -> Session:
    """`salt` tells it from other sessions that have the same ids."""
    for handle in _handles(f"{thread.client}\0{thread.native_id}\0{thread.agent_id}", salt):
        if not await db.value("SELECT 1 FROM sessions WHERE handle = ?", handle):
            break
    await db.rows(
        """INSERT INTO sessions (handle, client, native_id, agent_id, parent_native_id, link, project, derivation,
                                 title, updated)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', unixepoch())""",
        *(handle, thread.client, thread.native_id, thread.agent_id, thread.parent_id, thread.link),
        *(thread.project, DERIVATION),
    )
    await place_sessions(db)
    return await get_session(db, handle)


async def describe_session(db: Connection, session_id: int, thread: Thread, mask: Callable[[str], str]) -> None:
    """Take the title and project that the log has stated since the session began. `mask` hides its known secrets."""
    await db.rows(
        """UPDATE sessions SET title = iif(?1 = '', title, ?1), named = named OR ?1 != '',
           project = iif(project = '', ?2, project), root = iif(project = '' AND ?2 != '', NULL, root)
           WHERE id = ?3 AND NOT forgotten""",
        *(as_title(mask(shown(thread.title))), thread.project, session_id),
    )
    await place_sessions(db)
    if thread.last_folder not in ("", thread.project):
        await follow_log(db, session_id, thread.last_folder)


def _handles(identity: str, salt: str) -> Iterator[str]:
    yield _handle(identity)[:_HANDLE_LENGTH]
    longest = _handle(identity + salt)
    for length in range(_HANDLE_LENGTH + 1, len(longest) + 1):
        yield longest[:length]


def _handle(identity: str) -> str:
    """A letter and a digit first, so that it reads as neither a word nor a number."""
    first, second, *rest = hashlib.sha256(identity.encode()).digest()
    alphabet = _LETTERS + _DIGITS
    head = _LETTERS[first % len(_LETTERS)] + _DIGITS[second % len(_DIGITS)]
    return head + "".join(alphabet[byte % len(alphabet)] for byte in rest)
