"""The `probe` and `questions` commands."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from unabridged.cli.output import Json, Target, read_input, show, with_session
from unabridged.errors import BadInputError

Offset = Annotated[int, typer.Option(help="Where the last page said to go on.")]


def probe(
    target: Target,
    summary: Annotated[Path | None, typer.Option(help="A file with a summary to judge; - reads stdin.")] = None,
    mode: Annotated[Literal["enforce", "compat", "observe"], typer.Option(help="How to judge it.")] = "enforce",
    compaction: Annotated[int | None, typer.Option(help="Give this compaction's details.")] = None,
    all_anchors: Annotated[bool, typer.Option("--all", help="Probe every anchor, not a sample.")] = False,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """Check a session's compactions, or judge a summary. Exits with 1 if that fails."""
    text = read_input(summary) if summary else None
    reply = with_session(
        target,
        lambda library, session: library.probe(
            session, summary=text, mode=mode, compaction=compaction, all_anchors=all_anchors, offset=offset
        ),
    )
    show(reply, as_json)
    raise typer.Exit(0 if reply.passed else 1)


def questions(
    target: Target,
    limit: Annotated[int, typer.Option(help="How many to ask.")] = 12,
    answers: Annotated[Path | None, typer.Option(help="A JSON file of answers by id; - reads stdin.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed draws other questions.")] = 0,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """Set a recall quiz on a session, or mark its answers."""
    given = _read_answers(answers) if answers else None
    reply = with_session(
        target, lambda library, session: library.questions(session, limit, answers=given, seed=seed, offset=offset)
    )
    show(reply, as_json)


def _read_answers(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(read_input(path), type=dict[str, str])
    except msgspec.DecodeError as error:
        raise BadInputError(f'The answers in {path} must be JSON such as {{"id": "text"}}: {error}.') from error
