"""`forget`, `backup` and the archive's part of `doctor`. They are the owner's, and never tools."""

from pathlib import Path

from msgspec import Struct

from unabridged.archive.store.pages import SEQ_BITS
from unabridged.archive.upkeep import choosing, forgetting
from unabridged.archive.upkeep.health import Health, back_up, examine
from unabridged.errors import ArchiveError, BadInputError, BusyError
from unabridged.events import Session
from unabridged.replies import read_time
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.sessions.listing import SessionLine
from unabridged.settings import Settings


class ForgetReport(Struct):
    done: bool  # Otherwise it is a preview.
    sessions: list[str]
    lines: list[str]  # The sessions, described.
    copies: dict[str, int]  # How many events of each other session repeat their text.
    cards: list[str]
    shared_files: list[str]
    unfinished: list[str]  # Sessions whose `forget` had stopped half-way. Any that is not a preview finishes it.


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
    chosen = [await reach.named_session(context, name, forgotten_too=True) for name in sessions]
    chosen = chosen or await _matching(context, project, read_time("before", before))
    unfinished = [session.handle for session in await forgetting.unswept_sessions(db)]
    plan = await forgetting.plan_forgetting(db, chosen)
    if not preview:
        plan = await _carry_out(context, plan)
    return ForgetReport(
        done=not preview,
        sessions=[session.handle for session in plan.sessions],
        lines=[SessionLine.of(session).line() for session in plan.sessions],
        copies={each.handle: sum(copy >> SEQ_BITS == each.id for copy in plan.copies) for each in plan.holders},
        cards=[f"compaction {number} of {handle}" for handle, number in plan.cards],
        shared_files=plan.shared_files,
        unfinished=unfinished,
    )


async def _matching(context: Context, project: Path | str | None, before: float | None) -> list[Session]:
    db, chosen = await context.archive.reading(), []
    if project is None:
        chosen = await choosing.every_session(db)
    else:
        # The folder may be gone, or have been on another machine.
        for folder in {str(project), str(Path(project).expanduser().absolute())}:
            await reach.settle_project(context, folder)
            chosen += await choosing.under_folder(db, folder)
    return chosen if before is None else await choosing.last_active_before(db, chosen, before)


async def _carry_out(context: Context, plan: forgetting.ForgetPlan) -> forgetting.ForgetPlan:
    """The files go first: once the sessions are gone, a second run could not tell which files held them."""
    state = "Nothing was forgotten yet."
    try:
        if plan.sessions:
            _remove_files(context.settings, [session.handle for session in plan.sessions + plan.holders])
            plan = await forgetting.forget(context.archive, plan.sessions)
        state = "The sessions are gone, but the free space in the archive's file may still hold their text."
        await forgetting.sweep(context.archive)
    except (ArchiveError, OSError) as error:
        failure = BusyError if isinstance(error, BusyError) else ArchiveError
        raise failure(f"forget stopped half-way: {str(error).rstrip('.')}. {state} Run it again to finish.") from error
    return plan


def _remove_files(settings: Settings, handles: list[str]) -> None:
    """A page also shows its session's ancestors, and the record of a fault may quote any log."""
    pattern = settings.page_of("*")
    for page in pattern.parent.glob(pattern.name):
        html = page.read_bytes()
        if any(handle.encode() in html for handle in handles):
            page.unlink()
    settings.diagnostics.unlink(missing_ok=True)


async def backup(context: Context, target: Path | str) -> None:
    """Copy the archive to a new file, even while it is in use."""
    await back_up(context.archive, Path(target))


async def check_archive(context: Context, *, rebuild_all: bool = False) -> Health:
    """Verify every hash and rebuild the indexes. With `rebuild_all`, every session's text is read anew too."""
    return await examine(context.archive, rebuild_all=rebuild_all)
