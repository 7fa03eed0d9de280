"""The `export` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unabridged.cli.output import with_library

if TYPE_CHECKING:
    from unabridged.library import Library


def export(source: Annotated[Path, typer.Option(help="Print this file's bytes as last imported.")]) -> None:
    """Get a file back out of the archive."""

    async def write(library: "Library") -> None:
        async for block in library.export_source(source):
            sys.stdout.buffer.write(block)

    with_library(write)
