"""The archive file, shared with other processes.

It uses the rollback journal with full syncs. WAL is unsafe on network folders, and has a rare
corruption bug in SQLite before 3.51.3. Readers and writers therefore wait for each other, so
every transaction is short.
"""

import random
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio

from unabridged.archive.store.background import Background
from unabridged.archive.store.connection import Connection, busy, unwritable
from unabridged.archive.store.migrations import MIGRATIONS, format_version, migrate
from unabridged.errors import BusyError

# Seconds that a read tool waits for the write lock before it answers without it.
BRIEF_WAIT = 0.25


class Archive:
    """Opened on first use. Reads have their own connection, so a write that waits never holds them up."""

    def __init__(self, path: Path, wait: float) -> None:
        self.path = path
        self.wait = wait
        self.background = Background()
        self._reader: Connection | None = None
        self._writer: Connection | None = None
        self._opening, self._upgrading = anyio.Lock(), anyio.Lock()
        self._writing = anyio.Lock(fast_acquire=True)

    async def reading(self) -> Connection:
        if self._reader is None:
            async with self._opening:
                self._reader = self._reader or await self._open()
        return self._reader

    @asynccontextmanager
    async def writing(self, wait: float | None = None) -> AsyncIterator[Connection]:
        """One transaction: all of it is kept, or none."""
        await self.reading()
        async with self._transaction(self.wait if wait is None else wait) as db:
            yield db

    async def upgrade(self, session_ids: Sequence[int] = (), source_ids: Sequence[int] = ()) -> None:
        """Bring these up to date, if an older release wrote them. Selecting a session for reading does so too."""
        # Loaded only now: it is needed once in a session's life, and is built on this module.
        from unabridged.archive.upkeep.upgrade.upgrading import upgrade

        db = (await self.reading()).without_upgrades()
        for seed in [*(([each], []) for each in session_ids), *(([], [each]) for each in source_ids)]:
            async with self._upgrading:  # Let go after each, so that a wide search holds up no other call.
                await upgrade(self, db, seed)

    async def vacuum(self) -> None:
        """Write the file anew, without its free pages."""
        async with self._writing:
            await format_version(await self.reading())
            await _retry_while_busy(await self._writable(), "VACUUM", time.monotonic() + self.wait)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            await self.background.stop()
            for connection in filter(None, (self._reader, self._writer)):
                await connection.close()
        self._reader = self._writer = None

    async def _writable(self) -> Connection:
        self._writer = self._writer or await Connection.open(self.path, wait=0)
        return self._writer

    async def _open(self) -> Connection:
        _create_privately(self.path)
        reader = await Connection.open(self.path, self.wait)
        try:
            if await format_version(reader) < len(MIGRATIONS):
                async with self._transaction(self.wait) as db:
                    await migrate(db)
        except BaseException:
            with anyio.CancelScope(shield=True):
                await reader.close()
            raise
        reader.upgrade = self.upgrade
        return reader

    @asynccontextmanager
    async def _transaction(self, wait: float) -> AsyncIterator[Connection]:
        deadline = time.monotonic() + wait
        with anyio.move_on_after(wait + 0.001) as queue:
            await self._writing.acquire()
        if queue.cancelled_caught:
            raise busy(self.path)
        try:
            db = await self._writable()
            await _retry_while_busy(db, "BEGIN IMMEDIATE", deadline)
            await format_version(db)  # A newer release may have migrated the file since we opened it.
            yield db
            await _retry_while_busy(db, "COMMIT", time.monotonic() + wait)
        except BaseException:
            with anyio.CancelScope(shield=True):
                if self._writer:
                    await self._writer.raw.rollback()
            raise
        finally:
            self._writing.release()


async def _retry_while_busy(db: Connection, statement: str, deadline: float) -> None:
    """Retry at short, random intervals. SQLite's own back-off grows, and starves whoever has waited longest."""
    while True:
        try:
            await db.rows(statement)
        except BusyError:
            if time.monotonic() >= deadline:
                raise
            await anyio.sleep(random.uniform(0.001, 0.005))
        else:
            return


def _create_privately(path: Path) -> None:
    # An existing file is never opened outside SQLite: closing it would drop this process's locks.
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise unwritable(path, error.strerror or str(error)) from error
