"""The `compact` command."""

from typing import Annotated

import typer

from unabridged.cli.output import Json, Target, say, show, warn, with_session


def compact(
    target: Target,
    budget: Annotated[int | None, typer.Option(help="The most tokens that the result may have.")] = None,
    note: Annotated[str, typer.Option(help="A hand-off note.")] = "",
    requirement: Annotated[str, typer.Option(help="What must be kept.")] = "",
    preview: Annotated[bool, typer.Option("--preview", help="Do not record the compaction.")] = False,
    as_json: Json = False,
) -> None:
    """Print a session's card, and a receipt on stderr."""
    reply = with_session(
        target,
        lambda library, session: library.compact(
            session, budget=budget, note=note, requirement=requirement, preview=preview
        ),
    )
    if as_json:
        show(reply, as_json)
    else:
        say(reply.text)
        warn("\n".join([reply.receipt(), *reply.notices]))
