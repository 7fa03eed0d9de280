"""`forget`, `backup` and the archive's part of `doctor`. They are the owner's, and never tools."""

from pathlib import Path

from msgspec import Struct

from unabridged.archive.store.pages import SEQ_BITS
from unabridged.archive.store.sessions import get_session
from unabridged.archive.upkeep import forgetting
from unabridged.archive.upkeep.health import Health, back_up, examine
from unabridged.errors import BadInputError
from unabridged.replies import read_time
from unabridged.sessions.context import Context
from unabridged.sessions.listing import SessionLine


class ForgetReport(Struct):
    done: bool  # Otherwise it is a preview.
    sessions: list[str]
    lines: list[str]  # The sessions, described.
    copies: dict[str, int]  # How many events of each other session repeat their text.
    cards: list[str]
    shared_files: list[str]


async def forget(
    context: Context,
    *sessions: str,
    project: Path | str | None = None,
    before: str | None = None,
    preview: bool = True,
) -> ForgetReport:
    """Remove these sessions, or else all that are of a `project` and were last active `before` a date."""
    db = await context.archive.reading()
    if "" in (project, before):  # As from a shell variable that was never set.
        raise BadInputError("forget: the project or the date is empty. Give it, or leave the option out.")
    if bool(sessions) == bool(project or before):
        raise BadInputError("forget: name some sessions, or else give a project, a date or both.")
    chosen = [await get_session(db, name, forgotten_too=True) for name in sessions]
    if not sessions:
        # The folder may be gone, or have been on another machine.
        for folder in {str(project), str(Path(project).resolve())} if project else [None]:
            chosen += await forgetting.chosen_sessions(db, folder, read_time("before", before))
    if preview or not chosen:
        plan = await forgetting.plan_forgetting(db, chosen)
    else:
        plan = await forgetting.forget(context.archive, chosen)
        _remove_pages(context.settings.page_of("*"), [session.handle for session in plan.sessions + plan.holders])
    return ForgetReport(
        done=not preview,
        sessions=[session.handle for session in plan.sessions],
        lines=[SessionLine.of(session).line() for session in plan.sessions],
        copies={each.handle: sum(copy >> SEQ_BITS == each.id for copy in plan.copies) for each in plan.holders},
        cards=[f"compaction {number} of {handle}" for handle, number in plan.cards],
        shared_files=plan.shared_files,
    )


def _remove_pages(pattern: Path, handles: list[str]) -> None:
    """A page also shows its session's ancestors."""
    for page in pattern.parent.glob(pattern.name):
        html = page.read_bytes()
        if any(handle.encode() in html for handle in handles):
            page.unlink()


async def backup(context: Context, target: Path | str) -> None:
    """Copy the archive to a new file, even while it is in use."""
    await back_up(context.archive, Path(target))


async def check_archive(context: Context, *, rebuild_all: bool = False) -> Health:
    """Verify every hash and rebuild the indexes. With `rebuild_all`, every session's text is read anew too."""
    return await examine(context.archive, rebuild_all=rebuild_all)
