"""The `sessions` command."""

import shutil
import sys
from typing import TYPE_CHECKING

import click

from unabridged.cli import options
from unabridged.cli.output import say, show_json, warn, with_library
from unabridged.library import Library

if TYPE_CHECKING:
    from unabridged.sessions.listing import SessionLine

_USUAL_LIMIT = 50
_OTHER_LINES = 3  # On the screen: what was left out, and the prompts before and after.
_LEAST_LINES = 5
_PROJECT_WIDTH = 20


@click.command()
@click.option("--limit", type=click.IntRange(1, 2**31), help="By default, as many as fit the terminal.")
@click.option("--project", metavar="NAME|PATH", help="Only this project's sessions.")
@click.option("--since", help="Only those active since this date, or for example in the last 7d.")
@options.as_json
def sessions(limit: int | None, project: str | None, since: str | None, as_json: bool) -> None:
    """List sessions, ending with the newest."""
    screen = shutil.get_terminal_size() if sys.stdout.isatty() and not as_json else None
    most = limit or (max(_LEAST_LINES, screen.lines - _OTHER_LINES) if screen else _USUAL_LIMIT)

    async def find(library: Library) -> tuple[list[str], "list[SessionLine]", int]:
        notices = await library.catch_up()
        listed = await library.sessions(most, project=project, since=since)
        return notices, listed, await library.total_sessions(project, since)

    notices, listed, total = with_library(find)
    for notice in notices:
        warn(notice)
    if as_json:
        show_json({"sessions": [session.model_dump() for session in listed], "total": total})
        return
    if total > len(listed):
        say(f"{total - len(listed)} older session(s) left out. For all, add --limit {total}.")
    if listed:
        say("\n".join(_table(listed[::-1], screen.columns) if screen else (each.line() for each in listed[::-1])))
    else:
        warn(
            "No sessions found."
            + ("" if project or since or notices else " Archive a log with `unabridged import PATH`.")
        )


def _table(listed: "list[SessionLine]", width: int) -> list[str]:
    from rich.cells import cell_len, set_cell_size

    from unabridged.facts.paths import file_name

    names = [" ".join(file_name(session.project.rstrip("/\\")).split()) for session in listed]
    name_width = min(_PROJECT_WIDTH, max(map(cell_len, names)))
    id_width, client_width = (max(len(getattr(each, field)) for each in listed) for field in ("id", "client"))
    lines = (
        f"{each.id:{id_width}}  {(each.updated or '')[:10]:10}  {each.client:{client_width}}  "
        f"{set_cell_size(name, name_width)}  {each.title}"
        for each, name in zip(listed, names, strict=True)
    )
    return [line if cell_len(line) <= width else set_cell_size(line, width - 1) + "…" for line in lines]
