"""Brings the archive up to date with every client's logs, before a call that looks beyond one session."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import anyio.to_thread

from unabridged.archive.ingest.following import current_stamp
from unabridged.archive.ingest.log_file import source_name
from unabridged.archive.store.sources import archived_states
from unabridged.errors import ArchiveError, BadInputError
from unabridged.logs.folders import log_folders
from unabridged.sessions.context import Context

STILL_IMPORTING = "Some logs are still being imported, newest first, so this may be incomplete. Ask again shortly."
_JOB = "Importing logs"
_MUCH = 32 << 20  # Bytes. About a second's import.
_WAIT, _WAIT_FOR_MUCH = 3.0, 0.3  # Seconds.


class _Unread(NamedTuple):
    modified: float
    path: str
    stamp: str
    size: int


async def catch_up(context: Context) -> list[str]:
    """Gives a notice if it is not done soon. The import then goes on for as long as the archive is open."""
    if context.caller.remote:
        return []
    background = context.archive.background
    try:
        if is_importing(context) and not await background.run(_JOB, partial(_read, context, []), _WAIT_FOR_MUCH):
            return [STILL_IMPORTING]
        states = await archived_states(await context.archive.reading())
        unread = await anyio.to_thread.run_sync(_unread_logs, context, states)
        wait = _WAIT_FOR_MUCH if sum(log.size for log in unread) > _MUCH else _WAIT
        is_done = not unread or await background.run(_JOB, partial(_read, context, unread), wait)
    except ArchiveError as error:
        return [f"The newest logs are missing from this answer. {error}"]
    return [] if is_done else [STILL_IMPORTING]


def is_importing(context: Context) -> bool:
    return context.archive.background.is_running(_JOB)


def _unread_logs(context: Context, states: dict[str, tuple[str, int]]) -> list[_Unread]:
    unread = []
    for log in (log for folder in log_folders(context.settings.log_folders) for log in folder.logs()):
        path = str(log)
        stamp, size = states.get(path) or states.get(source_name(log.resolve()), ("", 0))
        if (now := current_stamp(path)) and now not in (stamp, context.logs_tried.get(path)):
            try:
                status = log.stat()
                unread.append(_Unread(status.st_mtime, path, now, abs(status.st_size - size)))
            except OSError:  # It is a session in a client's database.
                unread.append(_Unread(0, path, now, 0))
    return sorted(unread, reverse=True)


async def _read(context: Context, logs: list[_Unread]) -> None:
    for log in logs:
        with suppress(BadInputError):  # Clients keep other files among their logs. `import` names them.
            await context.follower.follow(log.path, None)
        context.logs_tried[log.path] = log.stamp
