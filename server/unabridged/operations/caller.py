"""The session that a call is about, caught up with its log."""

from pathlib import Path
from typing import NamedTuple

from unabridged.archive.sessions import get_session
from unabridged.errors import NotFoundError
from unabridged.events import Session
from unabridged.operations.context import Context


class Found(NamedTuple):
    session: Session
    notices: list[str]  # Such as that its log could not be caught up.


async def find_session(context: Context, name: str | None) -> Found | None:
    """The named session, or else the caller's own. None where that is not known."""
    if not name:
        return None
    return Found(await get_session(await context.archive.reading(), name), [])


async def need_session(context: Context, name: str | None) -> Found:
    if found := await find_session(context, name):
        return found
    raise NotFoundError("This conversation's log is not known. Pass `session`; toc(recent=true) lists them.")


def caller_project(context: Context) -> str | None:
    """The caller's working folder, where it has one on this machine."""
    return None if context.caller.remote else str(Path.cwd().resolve())


def result_limit(context: Context) -> int | None:
    """The most bytes of a result that the caller's client passes to its model."""
    return None
