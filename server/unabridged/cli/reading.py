"""The commands that look into the archive."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from unabridged.cli.output import Json, Target, say, show, show_json, warn, with_library, with_session


def sessions(
    limit: Annotated[int, typer.Option(min=1, max=2**31)] = 50,
    project: Annotated[Path | None, typer.Option(help="Only the sessions of this working folder.")] = None,
    as_json: Json = False,
) -> None:
    """List sessions, newest first."""
    folder = str(project.resolve()) if project else None
    listed = with_library(lambda library: library.sessions(limit, project=folder))
    if as_json:
        show_json({"sessions": [session.model_dump() for session in listed]})
    elif listed:
        say("\n".join(session.line() for session in listed))
    else:
        warn("No sessions found. Archive some with `unabridged import`.")


def toc(
    target: Target = "",
    chapter: Annotated[int | None, typer.Option(help="List this chapter's events.")] = None,
    offset: Annotated[int, typer.Option(help="Where the last page said to go on.")] = 0,
    as_json: Json = False,
) -> None:
    """Show a session's card and chapters."""
    show(with_session(target, lambda library, session: library.toc(session, chapter, offset=offset)), as_json)


def read(
    ref: Annotated[str, typer.Argument(help="Such as k3f9a2#42 or k3f9a2#40-48.")],
    offset: Annotated[int, typer.Option(help="Where the last page said to go on.")] = 0,
    raw: Annotated[bool, typer.Option("--raw", help="All of it, with its secrets and colour codes.")] = False,
    as_json: Json = False,
) -> None:
    """Print the exact text of an event or range."""
    if not raw:
        show(with_library(lambda library: library.read_event(ref, offset=offset)), as_json)
        return
    texts = with_library(lambda library: library.read_raw(ref))
    if as_json:
        print(json.dumps({"events": [{"seq": seq, "text": text} for seq, text in texts.items()]}))
    else:
        sys.stdout.buffer.write("\n".join([*texts.values(), ""]).encode(errors="backslashreplace"))
