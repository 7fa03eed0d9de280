"""The `forget`, `backup` and `doctor` commands."""

import sys
from pathlib import Path

import click

from unabridged.cli import options
from unabridged.cli.output import say, show_json, with_library
from unabridged.errors import UnabridgedError


@click.command()
@click.argument("sessions", metavar="[SESSION]...", nargs=-1)
@click.option("--project", help="Every session of this project, with its subfolders and worktrees.")
@click.option("--before", help="Every session last active before this date, in UTC.")
@click.option("--yes", is_flag=True, help="Do it. Without this, it only shows what would go.")
@options.as_json
def forget(sessions: tuple[str, ...], project: str | None, before: str | None, yes: bool, as_json: bool) -> None:
    """Remove sessions from the archive for good, with every copy of their text."""
    report = with_library(lambda library: library.forget(*sessions, project=project, before=before, preview=not yes))
    if as_json:
        show_json(report)
        return
    lines = [
        *report.lines,
        *(f"Also: {count} event(s) of {handle} that copy or quote them" for handle, count in report.copies.items()),
        *(f"Also: the text of {card}" for card in report.cards),
        *(f"Also: the bytes of {path}; its other sessions keep their events" for path in report.shared_files),
    ]
    if report.unfinished:
        lines.append(f"Also: the rest of an earlier forget of {', '.join(report.unfinished)}, which stopped half-way")
    if not lines:
        ending = "No session matches."
    elif yes:
        ending = "Forgotten. The clients' own logs, and any backups and exports, still hold the text."
    else:
        ending = "Nothing was changed. Add --yes to forget all this."
    say("\n".join([*lines, ending]))


@click.command()
@click.argument("target", metavar="NEW_FILE", type=options.FILE)
@options.as_json
def backup(target: Path, as_json: bool) -> None:
    """Copy the archive, even while it is in use."""
    with_library(lambda library: library.backup(target))
    show_json({"path": str(target.absolute())}) if as_json else say(str(target.absolute()))


@click.command()
@click.option("--rebuild", is_flag=True, help="Also read every session's text anew.")
@options.as_json
def doctor(rebuild: bool, as_json: bool) -> None:
    """Check the archive and each client that is set up, and rebuild the indexes. Exits with 1 on a fault."""
    from unabridged.clients.checkup import check_clients

    try:
        health = with_library(lambda library: library.check_archive(rebuild_all=rebuild))
        rebuilt = [f"Rebuilt {', '.join(health.rebuilt)}."] if health.rebuilt else []
        sound, faults = (
            [f"Verified {health.sources} source(s) of {health.sessions} session(s).", *rebuilt],
            health.faults,
        )
        clients = check_clients()
    except UnabridgedError as error:
        sound, faults, clients = [], [str(error)], check_clients()
    sound, faults = sound + clients.sound, faults + clients.faults
    if as_json:
        show_json({"passed": not faults, "sound": sound, "faults": faults})
    else:
        say("\n".join([*(f"ok     {line}" for line in sound), *(f"FAULT  {line}" for line in faults)]))
    sys.exit(1 if faults else 0)
