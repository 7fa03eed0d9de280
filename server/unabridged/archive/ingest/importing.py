"""Brings the archive up to date with a file.

Each block's bytes, events and bookmark are committed together, so an import that is killed, or
overtaken by another process, takes up where the archive stands.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import anyio
import anyio.to_thread
from msgspec import Struct
from msgspec.structs import replace

from unabridged.archive.ingest.earlier_logs import earlier_logs
from unabridged.archive.ingest.linking import opening_summary, outdated_holders
from unabridged.archive.ingest.log_file import (
    LogFile,
    LogPortion,
    SideFile,
    add_findings,
    holds_blocks,
    open_log,
    source_name,
    stamp_of,
)
from unabridged.archive.ingest.matching import end_rewritten, file_thread, restart_threads
from unabridged.archive.ingest.withholding import WITHHELD, blank_copies, is_forgotten, withhold
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.database import Archive
from unabridged.archive.store.drafts import EventDraft
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.sessions import sessions_of_source, upgrade_namesakes
from unabridged.archive.store.sources import Source, block_hashes, latest_source, save_source
from unabridged.errors import BadInputError
from unabridged.events import Link, Session
from unabridged.logs.entries import Bookmark, Thread

_WITHHOLDS = "It holds forgotten text, so that text and the file's bytes are not archived."


class Imported(Struct):
    source: Source
    sessions: list[Session]
    problems: list[str]

    @property
    def main(self) -> Session | None:
        """The file's own conversation: the longest that is not a subagent's."""
        return max(self.sessions, key=lambda s: (s.link is not Link.SUBAGENT, s.events), default=None)


class _OvertakenError(Exception):
    """Another process has stored part of this file since we looked."""


async def import_file(
    archive: Archive,
    path: Path,
    *,
    quick: bool = False,
    wait: float | None = None,
    progress: Callable[[int], object] | None = None,
    needed_by: tuple[Path, ...] = (),
) -> Imported:
    """Archive what is new in a file. `progress` is told each count of bytes read.

    Old bytes are only hashed, to notice a rewrite. With `quick`, for following a live log, a file
    that has grown has just its last block hashed, and the next full import checks the rest.
    A log that holds this one's earlier history is archived too. `needed_by` are the logs that led here that way.
    """
    job = _Import(archive, path.resolve(), quick, wait, progress)
    while True:
        try:
            with open_log(job.path) as file:
                source = await job.run(file)
        except _OvertakenError:
            continue
        except OSError as error:
            raise BadInputError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
        db, trail = await archive.reading(), (*needed_by, job.path)
        problems = [*job.problems, _WITHHOLDS] if source.format == WITHHELD else list(source.problems)
        try:
            for log in await earlier_logs(db, source, job.path, job.opening):
                if log.resolve() not in trail:
                    await import_file(archive, log, quick=True, wait=wait, needed_by=trail)
        except BadInputError as error:
            problems.append(f"Its earlier history is missing. {error}")
        return Imported(source, await sessions_of_source(db, source.id), problems)


class _Import:
    def __init__(
        self, archive: Archive, path: Path, quick: bool, wait: float | None, progress: Callable[[int], object] | None
    ) -> None:
        self.archive, self.path, self.quick, self.wait, self.progress = archive, path, quick, wait, progress
        self.problems: list[str] = []
        self.threads: dict[str, Thread] = {}
        self.opening: list[EventDraft] | None = None  # The main thread's first events, if this import read them.
        self.stored: Source | None = None  # The archive's latest version of the file, as we last saw it.

    async def run(self, file: BinaryIO) -> Source:
        db, name = await self.archive.reading(), source_name(self.path)
        stored = await latest_source(db, name)
        if stored and stored.derivation < DERIVATION:
            await self.archive.upgrade(source_ids=[stored.id])
            stored = await latest_source(db, name)
        self.stored = stored
        status = os.fstat(file.fileno())
        stamp = stamp_of(status)
        if stored and stored.stamp == stamp:
            return stored
        source = Source(name, stored.version + 1 if stored else 1)
        if stored and stored.format == WITHHELD:  # With no bytes to compare, it is read from its start.
            source = replace(stored, bookmark=Bookmark())
        elif stored and stored.size <= status.st_size:
            hashes = await block_hashes(db, stored)
            sampled = self.quick and stored.size < status.st_size
            if await anyio.to_thread.run_sync(holds_blocks, file, hashes[-1:] if sampled else hashes):
                source = replace(stored)
                stamp = "" if sampled and len(hashes) > 1 else stamp
        await self._copy(LogFile(self.path, file, status.st_size, source), source, stamp)
        return source

    async def _copy(self, log: LogFile, source: Source, stamp: str) -> None:
        anew = source.bookmark == Bookmark()
        while not log.done:
            before = log.offset
            portion = await log.next_portion()
            if source.format != WITHHELD:
                source.format, source.bookmark = portion.batch.format, portion.batch.bookmark
            if anew:
                source.unknown, source.problems = {}, []
                self.opening = portion.threads[""][1] if "" in portion.threads else []
            add_findings(source, portion.batch)
            source.stamp = stamp if log.done else ""
            self.threads |= {name: thread for name, (thread, _) in portion.threads.items()}
            await self._upgrade_relatives(portion)
            async with self.archive.writing(self.wait) as db:
                if await latest_source(db, source.path) != self.stored:
                    raise _OvertakenError
                if anew and source.id:
                    await restart_threads(db, source.id)
                await _store(db, source, portion)
                if log.done:
                    await end_rewritten(db, source, self.threads)
            self.stored, anew = replace(source), False
            self.problems += portion.batch.problems
            if self.progress:
                self.progress(log.offset - before)

    async def _upgrade_relatives(self, portion: LogPortion) -> None:
        """An older release's sessions cannot be matched or linked until they have been read again."""
        db = await self.archive.reading()
        await upgrade_namesakes(db, [thread for thread, _ in portion.threads.values()])
        for thread, drafts in portion.threads.values():
            keys = [each.key for each in drafts] if opening_summary(drafts) else []
            if keys and (parents := await outdated_holders(db, thread.client, keys)):
                await self.archive.upgrade(parents)


async def _store(db: Connection, source: Source, portion: LogPortion) -> None:
    forgotten = {name for name, (thread, _) in portion.threads.items() if await is_forgotten(db, thread)}
    copies = {
        id(each) for thread, drafts in portion.threads.values() for each in await blank_copies(db, thread, drafts)
    }
    if (forgotten or copies) and source.format != WITHHELD:
        await withhold(db, [source.id])
        source.format, source.size, source.bookmark = WITHHELD, 0, Bookmark()
    if source.format == WITHHELD:  # A problem may quote its record.
        source.problems = []
    await save_source(db, source, [] if source.format == WITHHELD else portion.blocks)
    for side_file in portion.side_files:
        if side_file.draft.entry.thread not in forgotten and id(side_file.draft) not in copies:
            side_file.draft.spill = await _store_side_file(db, side_file)
    for name, (thread, drafts) in portion.threads.items():
        if name not in forgotten:
            await file_thread(db, source, name, thread, drafts)


async def _store_side_file(db: Connection, side_file: SideFile) -> int:
    stored = await latest_source(db, side_file.path)
    if stored and [row[2] for row in await block_hashes(db, stored)] == [block.hash for block in side_file.blocks]:
        return stored.id
    source = Source(side_file.path, stored.version + 1 if stored else 1, format="side file")
    await save_source(db, source, side_file.blocks)
    return source.id
