"""Keeps the archive up with logs that are still being written."""

import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

import anyio.to_thread

from unabridged.archive.ingest.importing import import_file
from unabridged.archive.ingest.log_file import stamp_of
from unabridged.archive.store.database import Archive
from unabridged.archive.store.lineage import native_name
from unabridged.archive.store.sessions import log_paths
from unabridged.errors import BadInputError
from unabridged.events import Session
from unabridged.logs.callers import subagent_logs
from unabridged.logs.databases import is_in_database, session_stamp
from unabridged.logs.folders import client_folders, find_rollout, newest_rollout

_CODEX = "codex"


class Follower:
    """A log that has not changed costs one `stat` and no SQL."""

    def __init__(self, archive: Archive, owners_folders: Sequence[Path]) -> None:
        self._archive, self._owners_folders = archive, owners_folders
        self._stamps: dict[str, str] = {}  # Each log's stat when it was last caught up.
        self._handles: dict[str, str] = {}  # Of each log's main session.
        self._logs: dict[int, list[str]] = {}  # Of each session.
        self.last_caller: Path | None = None

    async def follow(self, log: str, wait: float | None) -> str | None:
        """Catch up with a log and its subagents', and give the handle of its session if it has one yet."""
        await self._catch_up(log, wait)
        return self.handle_of(log)

    def handle_of(self, log: str) -> str | None:
        return self._handles.get(log)

    async def follow_session(self, session: Session, wait: float | None) -> bool:
        """Whether there was anything new."""
        if session.id not in self._logs:
            self._logs[session.id] = await log_paths(await self._archive.reading(), session)
        logs = self._logs[session.id]
        if session.client == _CODEX:  # A revert opens a new file, and leaves this one dead.
            logs = logs + await self._reverts(session, logs)
        return any([await self._catch_up(log, wait) for log in logs])

    async def follow_subagent(self, parent: Session, name: str, wait: float | None) -> None:
        """Archive a Codex subagent, whose log is a file like any other, named for its id."""
        for log in await log_paths(await self._archive.reading(), parent) if parent.client == _CODEX else ():
            if found := await anyio.to_thread.run_sync(find_rollout, name, Path(log)):
                await self._catch_up(str(found), wait)

    def others_in_logs(self, session: Session) -> set[str]:
        """The main sessions of its logs, where that is not itself."""
        return {self._handles.get(log, session.handle) for log in self._logs.get(session.id, ())} - {session.handle}

    async def _reverts(self, session: Session, logs: list[str]) -> list[str]:
        thread = await native_name(await self._archive.reading(), session)
        found = [await anyio.to_thread.run_sync(newest_rollout, thread, [], Path(log)) for log in logs]
        return [str(log) for log in found if log and str(log) not in logs]

    async def _catch_up(self, log: str, wait: float | None) -> bool:
        changed = False
        for path in (log, *subagent_logs(log)):
            stamp = current_stamp(path)
            if stamp and self._stamps.get(path) != stamp:
                # A subagent's log is empty when it has just begun.
                with suppress(BadInputError) if path != log else nullcontext():
                    changed |= await self._import(path, wait)
                self._stamps[path] = stamp
        return changed

    async def _import(self, log: str, wait: float | None) -> bool:
        if not self._may_read(Path(log)):
            return False
        if main := (await import_file(self._archive, Path(log), quick=True, wait=wait)).main:
            self._handles[log] = main.handle
            self._logs.pop(main.id, None)
        return True

    def _may_read(self, log: Path) -> bool:
        """No call, and no link that was left among the logs, may lead the server to any other file."""
        folders = [*(folder.path for folder in client_folders()), *self._owners_folders]
        return any(log.resolve().is_relative_to(folder.resolve()) for folder in folders)


def current_stamp(path: str) -> str | None:
    try:
        return stamp_of(os.stat(path))  # noqa: PTH116 - on every call, where pathlib is slow.
    except OSError:  # It is no file, or is gone: the archive outlives the log.
        return session_stamp(Path(path)) if is_in_database(Path(path)) else None
