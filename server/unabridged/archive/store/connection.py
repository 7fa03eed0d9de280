"""One SQLite connection, whose failures come out as errors that name the next step."""

import sqlite3
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import aiosqlite

from unabridged.errors import ArchiveError, BusyError

DAMAGE_ADVICE = "It was left as it is. Run `unabridged doctor`, or restore a backup."
LEAST_SQLITE = (3, 38, 0)  # For unixepoch() and the ->> operator.

T = TypeVar("T")


class Connection:
    def __init__(self, path: Path, raw: aiosqlite.Connection) -> None:
        self.path = path
        self.raw = raw
        # Brings sessions that an older release wrote up to date, by id. Set where a lookup may wait for that.
        self.upgrade: Callable[[Sequence[int]], Awaitable[None]] | None = None

    @classmethod
    async def open(cls, path: Path, wait: float) -> Self:
        if sqlite3.sqlite_version_info < LEAST_SQLITE:
            raise ArchiveError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and unabridged needs "
                f"{'.'.join(map(str, LEAST_SQLITE))} or later. Install it with a newer Python, such as uv's own."
            )
        with explained(path):
            raw = await _unstarted(path, wait)
        raw.row_factory = sqlite3.Row
        return cls(path, raw)

    def without_upgrades(self) -> Self:
        """The same connection, showing sessions as they are stored."""
        plain = copy(self)
        plain.upgrade = None
        return plain

    async def close(self) -> None:
        await self.raw.close()

    async def rows(self, sql: str, *values: object) -> list[Any]:
        return list(map(tuple, await self._fetch(sql, values)))

    async def named(self, make: Callable[..., T], sql: str, *values: object) -> list[T]:
        """Each row, passed to `make` by the names of its columns."""
        rows = await self._fetch(sql, values)
        names = rows[0].keys() if rows else []
        return [make(**dict(zip(names, row, strict=True))) for row in rows]

    async def _fetch(self, sql: str, values: Sequence[object]) -> list[sqlite3.Row]:
        # Fetching at once ends the read, so that no lock is held between statements.
        with explained(self.path):
            return list(await self.raw.execute_fetchall(sql, values))

    async def column(self, sql: str, *values: object) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in await self.rows(sql, *values)]

    async def row(self, sql: str, *values: object) -> Any:
        """The first row, or None."""
        return next(iter(await self.rows(sql, *values)), None)

    async def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = await self.row(sql, *values)
        return None if row is None else row[0]

    async def run_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with explained(self.path):
            await self.raw.executemany(sql, rows)

    async def put(self, table: str, rows: Sequence[NamedTuple]) -> None:
        """Store rows whose fields are named for the table's columns, in place of any with the same key."""
        if rows:
            columns = rows[0]._fields
            marks = ", ".join("?" * len(columns))
            await self.run_each(f"INSERT OR REPLACE INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)


def _unstarted(path: Path, wait: float) -> aiosqlite.Connection:
    """A connection whose thread cannot keep the process alive: a thread that a daemon makes is one too."""
    made: list[aiosqlite.Connection] = []
    maker = threading.Thread(
        target=lambda: made.append(aiosqlite.connect(path, timeout=wait, isolation_level=None)), daemon=True
    )
    maker.start()
    maker.join()
    return made[0]


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise _explain(path, error) from error


def busy(path: Path) -> BusyError:
    return BusyError(f"The archive {path} is locked by another process. Nothing was lost; try again shortly.")


def _explain(path: Path, error: sqlite3.DatabaseError) -> ArchiveError:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return busy(path)
        case sqlite3.SQLITE_FULL:
            return ArchiveError(f"The disk that holds {path} is full. Nothing was lost; free some space and try again.")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return unwritable(path, str(error))
        case sqlite3.SQLITE_CORRUPT:
            return ArchiveError(f"The archive {path} is damaged ({error}). {DAMAGE_ADVICE}")
        case sqlite3.SQLITE_NOTADB:
            return ArchiveError(
                f"{path} is damaged, or is not an archive ({error}). It was left as it is. "
                "Restore a backup, or set UNABRIDGED_ARCHIVE to another file."
            )
    return ArchiveError(f"The archive {path} failed ({error}). Check the disk's space, then run `unabridged doctor`.")


def unwritable(path: Path, cause: str) -> ArchiveError:
    return ArchiveError(
        f"Cannot write the archive {path} ({cause}). "
        "Make the file and its folder writable, or set UNABRIDGED_ARCHIVE to another file."
    )
