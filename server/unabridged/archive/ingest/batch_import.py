"""Imports many files, and reports on every one."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from unabridged.archive.ingest.importing import import_file
from unabridged.archive.ingest.log_file import source_name
from unabridged.archive.store.database import Archive
from unabridged.archive.store.sessions import sessions_of_source
from unabridged.archive.store.sources import Source
from unabridged.errors import BadInputError

ProgressCallback = Callable[[int, int], object]  # Is told each count of bytes read, and the size of all the files.


class ImportedSession(Struct):
    id: str
    source: str
    events: int
    parent: str | None
    client: str
    unknown: dict[str, int]  # The file's records that were kept but not understood, by type.
    new_events: int


class Problem(Struct):
    source: str
    message: str
    skipped: bool  # Otherwise the rest of the file was imported.


class ImportReport(Struct):
    sessions: list[ImportedSession]
    problems: list[Problem]


async def import_files(
    archive: Archive,
    paths: Sequence[Path],
    progress: ProgressCallback | None = None,
    skipped: Mapping[Path, str] | None = None,
) -> ImportReport:
    """One bad file never costs the others. `skipped` are files that were passed over, with the reason."""
    sources: list[Source] = []
    reasons = {source_name(path.absolute()): reason for path, reason in (skipped or {}).items()}
    problems = [Problem(name, f"Skipped {name}: {reason}", skipped=True) for name, reason in reasons.items()]
    db = await archive.reading()
    before = dict(await db.rows("SELECT id, events FROM sessions"))
    total = sum(map(_size, paths)) if progress else 0
    for path in dict.fromkeys(path.resolve() for path in paths):
        try:
            imported = await import_file(
                archive, path, progress=(lambda size: progress(size, total)) if progress else None
            )
        except BadInputError as error:
            problems.append(Problem(source_name(path), str(error), skipped=True))
            continue
        sources.append(imported.source)
        messages = imported.problems or ([] if imported.sessions else ["It holds no conversation yet."])
        problems += [Problem(imported.source.path, message, skipped=False) for message in messages]
    # Listed last, because a later file can extend a session or turn out to be its parent.
    sessions = [
        ImportedSession(
            session.handle,
            source.path,
            session.events,
            session.parent,
            session.client,
            source.unknown,
            new_events=session.events - before.get(session.id, 0),
        )
        for source in sources
        for session in await sessions_of_source(db, source.id)
    ]
    return ImportReport(sessions, problems)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # The import itself reports it.
        return 0
