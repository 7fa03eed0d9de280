"""The `import` command."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
import click

from unabridged.archive.ingest.batch_import import ImportReport, import_files
from unabridged.archive.store.database import Archive
from unabridged.cli import options
from unabridged.cli.output import say, show_json, warn
from unabridged.logs.folders import FoundLogs, find_logs
from unabridged.settings import load_settings


@click.command("import")
@click.argument("paths", type=options.FILE, nargs=-1)
@options.as_json
def import_logs(paths: tuple[Path, ...], as_json: bool) -> None:
    """Archive files and folders, or with none, every client's logs. Only what is new is read."""
    found = find_logs(paths, load_settings().log_folders)
    with _progress_bar(found.files) as progress:
        report = anyio.run(_import, found, progress)
    (show_json if as_json else _print)(report)
    if report.problems and not report.sessions and any(problem.skipped for problem in report.problems):
        sys.exit(1)


async def _import(found: FoundLogs, progress: Callable[[int], object] | None) -> ImportReport:
    settings = load_settings()
    archive = Archive(settings.archive, settings.lock_wait)
    try:
        return await import_files(archive, found.files, progress, found.skipped)
    finally:
        await archive.close()


@contextmanager
def _progress_bar(files: list[Path]) -> Iterator[Callable[[int], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    total = 0
    for file in files:
        with suppress(OSError):  # The import itself reports it.
            total += file.stat().st_size
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Importing", total=total)
        yield lambda size: bar.advance(task, size)


def _print(report: ImportReport) -> None:
    for session in report.sessions:
        say(f"{session.id} {session.client}, {session.events} events: {session.source}")
    for source, unknown in {session.source: session.unknown for session in report.sessions if session.unknown}.items():
        counts = ", ".join(f"{count} of type {name}" for name, count in unknown.items())
        warn(f"{source}: records kept but not understood: {counts}.")
    for problem in report.problems:
        warn(problem.message if problem.skipped else f"{problem.source}: {problem.message}")
    if not report.sessions and not report.problems:
        warn("No logs found. Give the path of a log file, or of a folder that holds some.")
