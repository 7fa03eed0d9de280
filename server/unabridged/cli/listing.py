"""The `sessions` command."""

from pathlib import Path

import click

from unabridged.cli import options
from unabridged.cli.output import say, show_json, warn, with_library


@click.command()
@click.option("--limit", type=click.IntRange(1, 2**31), default=50)
@click.option("--project", type=options.FILE, help="Only the sessions of this folder's project.")
@options.as_json
def sessions(limit: int, project: Path | None, as_json: bool) -> None:
    """List sessions, newest first."""
    folder = str(project.resolve()) if project else None
    listed = with_library(lambda library: library.sessions(limit, project=folder))
    if as_json:
        show_json({"sessions": [session.model_dump() for session in listed]})
    elif listed:
        say("\n".join(session.line() for session in listed))
    else:
        warn("No sessions found. Archive some with `unabridged import`.")
