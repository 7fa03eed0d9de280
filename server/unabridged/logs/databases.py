"""Sessions that a client keeps in SQLite, read as logs in JSON Lines. Nothing is ever written there.

Such a log has the path `DATABASE/SESSION_ID`. Its lines stay the same as the session grows, so it is followed as a
file is.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from unabridged.errors import BadInputError, NotALogError
from unabridged.logs.values import Json, mapping

SUFFIXES = (".db", ".sqlite")
_ABANDONED = 3600  # Seconds after which a reply that was never completed is taken as it stands.


class _Schema(NamedTuple):
    tables: set[str]
    times: str  # Gives each session's `id`, and when it last changed, in milliseconds.
    stamp: str  # Gives a row that changes with the session.
    subagents: str
    lines: Callable[[sqlite3.Connection, str], Iterator[bytes]]


def is_in_database(log: Path) -> bool:
    return log.parent.suffix in SUFFIXES and log.parent.is_file()


def session_times(database: Path) -> dict[Path, float]:
    """Its logs, with the time at which each last changed."""
    with _opened(database) as (db, schema):
        rows = db.execute(schema.times)
        return {database / name: changed / 1000 for name, changed in rows if _is_file_name(name)}


def session_time(log: Path) -> float:
    rows = _about(log, lambda schema: f"SELECT * FROM ({schema.times}) WHERE id = ?1")
    return rows[0][1] / 1000 if rows else 0


def session_stamp(log: Path) -> str | None:
    """None for a session that is gone."""
    rows = _about(log, lambda schema: schema.stamp)
    return str(tuple(rows[0])) if rows else None


def subagent_sessions(log: Path) -> list[Path]:
    return [log.parent / name for (name,) in _about(log, lambda schema: schema.subagents) if _is_file_name(name)]


def session_lines(log: Path) -> Iterator[bytes]:
    with _opened(log.parent) as (db, schema):
        if not db.execute(schema.stamp, [log.name]).fetchone():
            raise BadInputError(f"Cannot read {log}: the database has no such session.")
        yield from (line + b"\n" for line in schema.lines(db, log.name))


def _about(log: Path, query: Callable[[_Schema], str]) -> list[sqlite3.Row]:
    """No rows if the database cannot be read. An import says why."""
    with suppress(BadInputError), _opened(log.parent) as (db, schema):
        return db.execute(query(schema), [log.name]).fetchall()
    return []


def _is_file_name(name: object) -> bool:
    return isinstance(name, str) and name not in ("", "..") and Path(name).name == name


@contextmanager
def _opened(database: Path) -> Iterator[tuple[sqlite3.Connection, _Schema]]:
    path = database.resolve()
    # With no write-ahead log nobody has it open, and a plain reader would leave one behind.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1&mode=ro"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
            db.row_factory, db.text_factory = sqlite3.Row, lambda data: data.decode(errors="surrogateescape")
            db.execute("BEGIN")  # All queries see one state.
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if not (schema := next((each for each in _SCHEMAS if each.tables <= tables), None)):
                raise NotALogError(f"Cannot read {database}: it holds no sessions of OpenCode or OpenClaw.")
            yield db, schema
    except (sqlite3.Error, ValueError, TypeError, LookupError) as error:
        raise BadInputError(f"Cannot read {database}: {error}. If it is in use, try again.") from error


def _opencode_lines(db: sqlite3.Connection, session: str) -> Iterator[bytes]:
    """What `opencode export` writes, with each message on a line of its own after it."""
    row = db.execute("SELECT parent_id, directory, title, revert FROM session WHERE id = ?", [session]).fetchone()
    info = {"id": session, "parentID": row["parent_id"], "directory": row["directory"], "title": row["title"]}
    yield json.dumps({"info": info | {"revert": json.loads(row["revert"] or "null")}, "messages": None}).encode()
    rows = db.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", [session])
    for message in _settled([{"id": name, **json.loads(data)} for name, data in rows]):
        if message.get("role") == "user":
            message.pop("summary", None)  # The turn's diff, which it saves anew at each step.
        parts = db.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [message["id"]])
        yield json.dumps(
            {"info": message, "parts": [{"id": name, **json.loads(data)} for name, data in parts]}
        ).encode()
    if row["revert"]:
        yield b'{"end": true}'


def _settled(messages: list[Json]) -> list[Json]:
    """Up to the reply that is still being written."""
    last = max((at for at, message in enumerate(messages) if message.get("role") == "assistant"), default=None)
    times = {} if last is None else mapping(messages[last].get("time"))
    is_open = "completed" not in times and times.get("created", 0) / 1000 > time.time() - _ABANDONED
    return messages[:last] if is_open else messages


def _openclaw_lines(db: sqlite3.Connection, session: str) -> Iterator[bytes]:
    """Each row is a record in pi's format. Large ones are compressed."""
    from unabridged.zstd import zstd

    for row in db.execute("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq", [session]):
        if row["event_json"] is not None:
            yield row["event_json"].encode(errors="surrogateescape")
            continue
        try:
            yield zstd.ZstdDecompressor().decompress(row["event_zstd"], row["event_utf8_bytes"])
        except zstd.ZstdError as error:
            raise ValueError(f"record {row['seq']} is damaged ({error})") from None


_SCHEMAS = (
    _Schema(
        {"session", "message", "part"},
        times="""SELECT id, max(time_updated, (SELECT max(time_created) FROM message WHERE session_id = session.id))
                 FROM session WHERE EXISTS (SELECT 1 FROM message WHERE session_id = session.id)""",
        stamp="""SELECT title, revert,
                 (SELECT count(*) || ':' || total(time_updated) FROM message WHERE session_id = ?1),
                 (SELECT count(*) FROM part WHERE session_id = ?1) FROM session WHERE id = ?1""",
        subagents="SELECT id FROM session WHERE parent_id = ?1",
        lines=_opencode_lines,
    ),
    _Schema(
        {"session_windows", "transcript_events"},
        times="""SELECT session_id AS id, coalesce(transcript_updated_at, updated_at) FROM session_windows AS w
                 WHERE EXISTS (SELECT 1 FROM transcript_events WHERE session_id = w.session_id)""",
        stamp="""SELECT transcript_updated_at, (SELECT max(seq) FROM transcript_events WHERE session_id = ?1)
                 FROM session_windows WHERE session_id = ?1""",
        subagents="SELECT ?1 WHERE 0",
        lines=_openclaw_lines,
    ),
)
