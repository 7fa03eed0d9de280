"""The commands. Their modules load the library and the MCP SDK only when a command needs them."""

import io
import sys
from typing import Annotated

import typer

from unabridged import __version__
from unabridged.cli import audit, clients, compacting, exporting, importing, reading, serving, upkeep, viewing
from unabridged.cli.output import warn
from unabridged.errors import UnabridgedError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(serving.serve)
app.command("import")(importing.import_logs)
app.command()(compacting.compact)
app.command()(reading.sessions)
app.command()(reading.toc)
app.command()(reading.read)
app.command()(reading.search)
app.command()(audit.probe)
app.command()(audit.questions)
app.command()(viewing.view)
app.command()(exporting.export)
app.command()(clients.install)
app.command()(clients.hook)
app.command()(upkeep.forget)
app.command()(upkeep.backup)
app.command()(upkeep.doctor)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Context compaction that loses nothing and calls no model."""


def run_command() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="unabridged")
    except UnabridgedError as error:
        warn(f"unabridged: {error}")
        sys.exit(1)
