"""The commands. Their modules load the tools and the MCP SDK only when a command needs them."""

import io
import sys

import click

from unabridged import __version__
from unabridged.cli import clients, exporting, importing, listing, serving, tokens, upkeep, viewing
from unabridged.cli.hints import for_terminal
from unabridged.cli.output import warn
from unabridged.errors import UnabridgedError

_TOOLS = ("compact", "toc", "read", "search", "probe", "questions")


class _Commands(click.Group):
    """A tool's command is built only when it is asked for, since that loads pydantic."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_TOOLS])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _TOOLS:
            return super().get_command(ctx, cmd_name)
        from unabridged.cli.tools import tool_command

        return tool_command(cmd_name)


@click.group(
    cls=_Commands,
    commands=[
        *(serving.serve, importing.import_logs, listing.sessions, viewing.view, exporting.export),
        *(clients.install, clients.status, clients.hook, tokens.token, upkeep.forget, upkeep.backup, upkeep.doctor),
    ],
)
@click.version_option(__version__, message="%(version)s")
def unabridged() -> None:
    """Context compaction that loses nothing and calls no model."""


def run_command() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write its own code page, and turn a log's "\r\n" into "\r\r\n".
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        unabridged(prog_name="unabridged")
    except UnabridgedError as error:
        warn(f"unabridged: {for_terminal(str(error))}")
        sys.exit(1)
