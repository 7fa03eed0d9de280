"""The `import` command."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from unabridged.archive.ingest.batch_import import ImportReport, ProgressCallback
from unabridged.cli import options
from unabridged.cli.output import say, show_json, warn, with_library


@click.command("import")
@click.argument("paths", type=options.FILE, nargs=-1)
@options.as_json
def import_logs(paths: tuple[Path, ...], as_json: bool) -> None:
    """Archive files and folders, or with none, every client's logs. Only what is new is read."""
    report = import_with_progress(paths)
    (show_json if as_json else print_report)(report)
    if report.problems and not report.sessions and any(problem.skipped for problem in report.problems):
        sys.exit(1)


def import_with_progress(paths: Sequence[Path] = ()) -> ImportReport:
    with _progress_bar() as progress:
        return with_library(lambda library: library.import_logs(*paths, progress=progress))


@contextmanager
def _progress_bar() -> Iterator[ProgressCallback | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Importing")
        yield lambda size, total: bar.update(task, advance=size, total=total)


def print_report(report: ImportReport) -> None:
    """Of the sessions, only those that changed."""
    changed = [session for session in report.sessions if session.new_events]
    for session in changed:
        say(f"{session.id} {session.client}, {session.events} events: {session.source}")
    for source, unknown in {session.source: session.unknown for session in changed if session.unknown}.items():
        counts = ", ".join(f"{count} of type {name}" for name, count in unknown.items())
        warn(f"{source}: records kept but not understood: {counts}.")
    for problem in report.problems:
        warn(problem.message if problem.skipped else f"{problem.source}: {problem.message}")
    if report.sessions:
        new = {session.id: session.new_events for session in changed}
        unchanged = len({session.id for session in report.sessions}) - len(new)
        say(f"Imported {sum(new.values()):,} new event(s) in {len(new):,} session(s); {unchanged:,} unchanged.")
    elif not report.problems:
        warn("No logs found. Give the path of a log file, or of a folder that holds some.")
