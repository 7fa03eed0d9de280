"""Files in and out of the archive. These take paths, so they are the owner's and never tools."""

from collections.abc import AsyncIterator
from pathlib import Path

from unabridged.archive.ingest.batch_import import ImportReport, ProgressCallback, import_files
from unabridged.archive.ingest.importing import import_file
from unabridged.archive.ingest.log_file import source_name
from unabridged.archive.ingest.withholding import WITHHELD
from unabridged.archive.store.sources import latest_source, source_bytes
from unabridged.errors import BadInputError, NotFoundError
from unabridged.logs.folders import find_logs
from unabridged.sessions.context import Context


async def import_logs(context: Context, *paths: Path | str, progress: ProgressCallback | None = None) -> ImportReport:
    """Archive these files and folders, or with none, the logs of every installed client."""
    found = find_logs([Path(path) for path in paths], context.settings.log_folders)
    return await import_files(context.archive, found.files, progress, skipped=found.skipped)


async def import_log(context: Context, path: Path | str) -> str:
    """Archive one log, and give the handle of its main session."""
    imported = await import_file(context.archive, Path(path))
    if imported.main is None:
        raise BadInputError(
            f"{path} gives no session. {next(iter(imported.problems), 'It holds no conversation yet.')}"
        )
    return imported.main.handle


async def export_source(context: Context, path: Path | str) -> AsyncIterator[bytes]:
    """A file's bytes as last imported, a block at a time."""
    db = await context.archive.reading()
    source = await latest_source(db, source_name(Path(path).resolve()))
    if source is None:
        raise NotFoundError(f"{path} is not in the archive. Give its path as `unabridged import` listed it.")
    if source.format == WITHHELD:
        raise NotFoundError(f"{path} held text that was forgotten, so its bytes are gone. Export a session instead.")
    async for block in source_bytes(db, source):
        yield block
