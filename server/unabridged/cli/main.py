"""The commands. Their modules load the library and the MCP SDK only when a command needs them."""

import io
import sys

import click

from unabridged import __version__
from unabridged.cli import clients, exporting, importing, listing, serving, tokens, tools, upkeep, viewing
from unabridged.cli.output import warn
from unabridged.errors import UnabridgedError


@click.group(
    commands=[
        *(serving.serve, importing.import_logs, listing.sessions, viewing.view, exporting.export),
        *(tools.compact, tools.toc, tools.read, tools.search, tools.probe, tools.questions),
        *(clients.install, clients.status, clients.hook, tokens.token, upkeep.forget, upkeep.backup, upkeep.doctor),
    ]
)
@click.version_option(__version__, message="%(version)s")
def unabridged() -> None:
    """Context compaction that loses nothing and calls no model."""


def run_command() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        unabridged(prog_name="unabridged")
    except UnabridgedError as error:
        warn(f"unabridged: {error}")
        sys.exit(1)
