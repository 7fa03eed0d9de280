"""The commands that look into the archive."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from unabridged.cli.output import Json, Target, say, session_of, show, show_json, warn, with_library, with_session
from unabridged.events import AnchorKind, Kind

if TYPE_CHECKING:
    from unabridged.library import Library
    from unabridged.operations.search import SearchReply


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
    find: Annotated[str, typer.Option(help="Jump to this text.")] = "",
    pair: Annotated[bool, typer.Option("--pair", help="A call together with its result.")] = False,
    raw: Annotated[bool, typer.Option("--raw", help="All of it, with its secrets and colour codes.")] = False,
    as_json: Json = False,
) -> None:
    """Print the exact text of an event or range."""
    if not raw:
        show(with_library(lambda library: library.read_event(ref, offset=offset, find=find, pair=pair)), as_json)
        return
    texts = with_library(lambda library: library.read_raw(ref))
    if as_json:
        print(json.dumps({"events": [{"seq": seq, "text": text} for seq, text in texts.items()]}))
    else:
        sys.stdout.buffer.write("\n".join([*texts.values(), ""]).encode(errors="backslashreplace"))


def search(
    query: Annotated[str, typer.Argument(help="Any text, or a question. Put -- before one that starts with a dash.")],
    target: Annotated[str, typer.Option("--session", metavar="FILE|SESSION", help="Search this session.")] = "",
    scope: Annotated[Literal["session", "project", "all"] | None, typer.Option(help="How far to look.")] = None,
    limit: Annotated[int, typer.Option(help="The most hits.")] = 10,
    regex: Annotated[bool, typer.Option("--regex", help="The query is an RE2 expression.")] = False,
    kind: Annotated[Kind | None, typer.Option(help="Only events of this kind.")] = None,
    tool: Annotated[str | None, typer.Option(help="Only this tool's calls and results.")] = None,
    chapter: Annotated[int | None, typer.Option(help="Only this chapter.")] = None,
    compaction: Annotated[int | None, typer.Option(help="Only what this compaction replaced.")] = None,
    since: Annotated[str | None, typer.Option(help="A date or time, in UTC.")] = None,
    until: Annotated[str | None, typer.Option(help="A date, which is included, or a time.")] = None,
    anchor: Annotated[AnchorKind | None, typer.Option(help="Only within anchors of this kind.")] = None,
    thorough: Annotated[bool, typer.Option("--thorough", help="Scan all the text, however much.")] = False,
    offset: Annotated[int, typer.Option(help="Where the last page said to go on.")] = 0,
    as_json: Json = False,
) -> None:
    """Find text or answer a question. Without a session, it looks in this folder's project."""

    async def run(library: "Library") -> "SearchReply":
        return await library.search(
            *(query, await session_of(library, target), limit),
            scope=scope,
            regex=regex,
            kind=kind,
            tool=tool,
            chapter=chapter,
            compaction=compaction,
            since=since,
            until=until,
            anchor=anchor,
            thorough=thorough,
            offset=offset,
        )

    show(with_library(run), as_json)
