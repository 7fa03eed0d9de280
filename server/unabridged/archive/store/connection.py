"""One SQLite connection, whose failures come out as errors that name the next step."""

import asyncio
import sqlite3
import weakref
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from unabridged.errors import ArchiveError, BusyError

DAMAGE_ADVICE = "It was left as it is. Run `unabridged doctor`, or restore a backup."
LEAST_SQLITE = (3, 38, 0)  # For unixepoch() and the ->> operator.

T = TypeVar("T")


class Connection:
    """Its statements run in order on a thread of its own, which ends with it and never holds up an exit."""

    def __init__(self, path: Path, raw: sqlite3.Connection) -> None:
        self.path = path
        # Brings sessions that an older release wrote up to date, by id. Set where a lookup may wait for that.
        self.upgrade: Callable[[Sequence[int]], Awaitable[None]] | None = None
        self._raw = raw
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="unabridged-archive")
        weakref.finalize(self, raw.close)

    @classmethod
    def open(cls, path: Path, wait: float) -> Self:
        if sqlite3.sqlite_version_info < LEAST_SQLITE:
            raise ArchiveError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and unabridged needs "
                f"{'.'.join(map(str, LEAST_SQLITE))} or later. Install it with a newer Python, such as uv's own."
            )
        with explained(path):
            return cls(path, sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False))

    async def call(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with explained(self.path):
            return await asyncio.wrap_future(self._thread.submit(lambda: work(self._raw)))

    async def close(self) -> None:
        await self.call(sqlite3.Connection.close)
        self._thread.shutdown(wait=False)

    async def rows(self, sql: str, *values: object) -> list[Any]:
        # Fetching at once ends the read, so that no lock is held between statements.
        return await self.call(lambda raw: raw.execute(sql, values).fetchall())

    async def named(self, make: Callable[..., T], sql: str, *values: object) -> list[T]:
        """Each row, passed to `make` by the names of its columns."""

        def fetch(raw: sqlite3.Connection) -> list[T]:
            with closing(raw.execute(sql, values)) as cursor:
                names = [column[0] for column in cursor.description]
                return [make(**dict(zip(names, row, strict=True))) for row in cursor]

        return await self.call(fetch)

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
        await self.call(lambda raw: raw.executemany(sql, rows).close())

    async def put(self, table: str, rows: Sequence[NamedTuple]) -> None:
        """Store rows whose fields are named for the table's columns, in place of any with the same key."""
        if rows:
            columns = rows[0]._fields
            marks = ", ".join("?" * len(columns))
            await self.run_each(f"INSERT OR REPLACE INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)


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
