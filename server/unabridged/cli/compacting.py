"""The `compact` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unabridged.cli.output import Json, Target, read_input, say, show, warn, with_session


def compact(
    target: Target,
    mode: Annotated[Literal["card", "prune", "trim", "summary"], typer.Option(help="How to compact.")] = "card",
    budget: Annotated[int | None, typer.Option(help="The most tokens that the result may have.")] = None,
    note: Annotated[str, typer.Option(help="A hand-off note.")] = "",
    pin: Annotated[str, typer.Option(help="A note that stays on every later card.")] = "",
    unpin: Annotated[str, typer.Option(help="The ref or text of a pin to withdraw.")] = "",
    operations: Annotated[Path | None, typer.Option(help="For trim, a file of operations; - reads stdin.")] = None,
    requirement: Annotated[str, typer.Option(help="What must be kept.")] = "",
    preview: Annotated[bool, typer.Option("--preview", help="Do not record the compaction.")] = False,
    as_json: Json = False,
) -> None:
    """Print a session's card, and a receipt on stderr."""
    manifest = read_input(operations) if operations else ""
    reply = with_session(
        target,
        lambda library, session: library.compact(
            session,
            mode=mode,
            budget=budget,
            note=note,
            pin=pin,
            unpin=unpin,
            requirement=requirement,
            operations=manifest,
            preview=preview,
        ),
    )
    if as_json:
        show(reply, as_json)
    else:
        say(reply.text)
        warn("\n".join([reply.receipt(), *reply.notices]))
