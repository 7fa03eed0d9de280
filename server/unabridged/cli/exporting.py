"""The `export` command."""

import json
import sys
from pathlib import Path

import click

from unabridged.cli import options
from unabridged.cli.output import session_of, with_library
from unabridged.errors import BadInputError
from unabridged.library import Library


@click.command()
@options.target
@click.option("--source", type=options.FILE, help="Print this file's bytes as last imported.")
@click.option("--messages", "--json", "messages", is_flag=True, help="Print a JSON list of messages.")
@click.option("--before", type=click.IntRange(1), help="The messages from before this compaction.")
def export(target: str, source: Path | None, messages: bool, before: int | None) -> None:
    """Print a session as Markdown or messages, or a file as it was imported. Secrets are not masked."""
    if target and source:
        raise BadInputError("export: name a session, or else give --source with a file's path.")

    async def write(library: Library) -> None:
        if source:
            async for block in library.export_source(source):
                sys.stdout.buffer.write(block)
        elif messages or before:
            print(json.dumps(await library.export_messages(await session_of(library, target), before), indent=1))
        else:
            async for piece in library.export_markdown(await session_of(library, target)):
                sys.stdout.write(piece)

    with_library(write)
