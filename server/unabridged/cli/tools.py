"""The commands that mirror the six tools. A FILE in place of a SESSION is imported first."""

import json
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from unabridged.cli import options
from unabridged.cli.output import read_input, say, show, warn, with_library, with_session
from unabridged.errors import BadInputError
from unabridged.events import AnchorKind, Kind


@click.command()
@options.target
@click.option("--mode", type=click.Choice(["card", "prune", "trim", "summary"]), default="card")
@click.option("--budget", type=int, help="The most tokens that the result may have.")
@click.option("--note", help="A hand-off note.")
@click.option("--pin", help="A note that stays on every later card.")
@click.option("--unpin", help="The ref or text of a pin to withdraw.")
@click.option("--requirement", help="What must be kept.")
@click.option("--operations", type=options.FILE, help="For trim, a file of operations; - reads stdin.")
@click.option("--preview", is_flag=True, help="Do not record the compaction.")
@click.option("--explain", is_flag=True, help="Say why each line of the card is in, and which nearly were.")
@options.as_json
def compact(target: str, operations: Path | None, as_json: bool, **arguments: Any) -> None:
    """Print a session's card, and a receipt on stderr."""
    manifest = read_input(operations) if operations else ""
    reply = with_session(target, lambda library, session: library.compact(session, operations=manifest, **arguments))
    if as_json:
        show(reply, as_json)
    else:
        say(reply.text)
        warn("\n".join([reply.receipt(), *reply.notices]))


@click.command()
@options.optional_target
@click.option("--chapter", type=int, help="List this chapter's events.")
@options.offset
@options.as_json
def toc(target: str, as_json: bool, **arguments: Any) -> None:
    """Show a session's card and chapters."""
    show(with_session(target, lambda library, session: library.toc(session, **arguments)), as_json)


@click.command()
@click.argument("ref")
@options.offset
@click.option("--find", help="Jump to this text.")
@click.option("--pair", is_flag=True, help="A call together with its result.")
@click.option("--raw", is_flag=True, help="All of it, with its secrets and colour codes.")
@options.as_json
def read(ref: str, raw: bool, as_json: bool, **arguments: Any) -> None:
    """Print the exact text of an event or range, such as k3f9a2#42 or k3f9a2#40-48."""
    if not raw:
        show(with_library(lambda library: library.read_event(ref, **arguments)), as_json)
        return
    texts = with_library(lambda library: library.read_raw(ref))
    if as_json:
        print(json.dumps({"events": [{"seq": seq, "text": text} for seq, text in texts.items()]}))
    else:
        sys.stdout.buffer.write("\n".join([*texts.values(), ""]).encode(errors="backslashreplace"))


@click.command()
@click.argument("query")
@click.option("--session", "target", metavar="FILE|SESSION", default="", help="By default, this folder's project.")
@click.option("--scope", type=click.Choice(["session", "project", "all"]))
@click.option("--limit", default=10, help="The most hits.")
@click.option("--regex", is_flag=True, help="The query is an RE2 expression.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Only events of this kind.")
@click.option("--tool", help="Only this tool's calls and results.")
@click.option("--chapter", type=int, help="Only this chapter.")
@click.option("--compaction", type=int, help="Only what this compaction replaced.")
@click.option("--since", help="A date or time, in UTC.")
@click.option("--until", help="A date, which is included, or a time.")
@click.option("--anchor", type=click.Choice([kind.value for kind in AnchorKind]), help="Only within such anchors.")
@click.option("--thorough", is_flag=True, help="Scan all the text, however much.")
@options.offset
@options.as_json
def search(query: str, target: str, as_json: bool, **arguments: Any) -> None:
    """Find text or answer a question. Put -- before a query that starts with a dash."""
    show(with_session(target, lambda library, session: library.search(query, session, **arguments)), as_json)


@click.command()
@options.target
@click.option("--summary", type=options.FILE, help="A file with a summary to judge; - reads stdin.")
@click.option("--mode", type=click.Choice(["enforce", "compat", "observe"]), default="enforce")
@click.option("--compaction", type=int, help="Give this compaction's details.")
@click.option("--all", "all_anchors", is_flag=True, help="Probe every anchor, not a sample.")
@options.offset
@options.as_json
def probe(target: str, summary: Path | None, as_json: bool, **arguments: Any) -> None:
    """Check a session's compactions, or judge a summary. Exits with 1 if that fails."""
    text = read_input(summary) if summary else None
    reply = with_session(target, lambda library, session: library.probe(session, summary=text, **arguments))
    show(reply, as_json)
    sys.exit(0 if reply.passed else 1)


@click.command()
@options.target
@click.option("--limit", default=12, help="How many to ask.")
@click.option("--answers", type=options.FILE, help="A JSON file of answers by id; - reads stdin.")
@click.option("--seed", default=0, help="Another seed draws other questions.")
@options.offset
@options.as_json
def questions(target: str, answers: Path | None, as_json: bool, **arguments: Any) -> None:
    """Set a recall quiz on a session, or mark its answers."""
    try:
        given = msgspec.json.decode(read_input(answers), type=dict[str, str]) if answers else None
    except msgspec.DecodeError as error:
        raise BadInputError(f'The answers in {answers} must be JSON such as {{"id": "text"}}: {error}.') from error
    show(with_session(target, lambda library, session: library.questions(session, answers=given, **arguments)), as_json)
