"""One SQLite connection, whose failures come out as errors that name the next step."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import aiosqlite

from unabridged.errors import ArchiveError, BusyError

DAMAGE_ADVICE = "It was left as it is. Run `unabridged doctor`, or restore a backup."


class Connection:
    def __init__(self, path: Path, raw: aiosqlite.Connection) -> None:
        self.path = path
        self.raw = raw

    @classmethod
    async def open(cls, path: Path, wait: float) -> Self:
        with explained(path):
            return cls(path, await aiosqlite.connect(path, timeout=wait, isolation_level=None))

    async def rows(self, sql: str, *values: object) -> list[Any]:
        # Fetching at once ends the read, so that no lock is held between statements.
        with explained(self.path):
            return list(await self.raw.execute_fetchall(sql, values))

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
