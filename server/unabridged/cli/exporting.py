"""The `export` command."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unabridged.cli.output import Target, session_of, with_library
from unabridged.errors import BadInputError

if TYPE_CHECKING:
    from unabridged.library import Library


def export(
    target: Target = "",
    source: Annotated[Path | None, typer.Option(help="Print this file's bytes as last imported.")] = None,
    messages: Annotated[bool, typer.Option("--messages", "--json", help="Print a JSON list of messages.")] = False,
    before: Annotated[int | None, typer.Option(min=1, help="The messages from before this compaction.")] = None,
) -> None:
    """Print a session as Markdown or messages, or a file as it was imported. Secrets are not masked."""
    if bool(target) == bool(source):
        raise BadInputError("export: name a session, or else give --source with a file's path.")

    async def write(library: "Library") -> None:
        if source:
            async for block in library.export_source(source):
                sys.stdout.buffer.write(block)
        elif messages or before:
            print(json.dumps(await library.export_messages(await session_of(library, target), before), indent=1))
        else:
            async for piece in library.export_markdown(await session_of(library, target)):
                sys.stdout.write(piece)

    with_library(write)
