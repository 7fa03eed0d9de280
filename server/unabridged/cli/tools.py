"""The commands that mirror the six tools. Each takes its options from its tool's request."""

import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec

from unabridged.cli import options
from unabridged.cli.hints import for_terminal
from unabridged.cli.output import read_input, say, session_of, show, warn, with_library
from unabridged.errors import BadInputError
from unabridged.library import Library
from unabridged.tools.arguments import Argument, arguments_of

Arguments = dict[str, Any]

_TYPES: dict[str, type] = {"integer": int, "number": float, "string": str}
_FOR_PROGRAMS = ("messages", "thread", "trigger")  # A list comes to a command as a FILE.
_OTHER_FLAGS = {"all_anchors": "--all"}
_HIDDEN = ("thorough",)


def _answers(text: str) -> dict[str, str]:
    try:
        return msgspec.json.decode(text, type=dict[str, str])
    except msgspec.DecodeError as error:
        raise BadInputError(f'The answers must be JSON such as {{"id": "text"}}: {error}.') from error


# Too long to type, so their option names a file.
_FROM_FILE: dict[str, Callable[[str], object]] = {"operations": str, "summary": str, "answers": _answers}


def _compact(as_json: bool, session: str, **arguments: Any) -> None:
    """Print a session's card, and a receipt on stderr."""
    reply = _ask("compact", as_json, session, arguments)
    if as_json:
        show(reply, as_json)
    else:
        say(reply.text)
        warn("\n".join(map(for_terminal, [reply.receipt(), *reply.notices])))


def _toc(as_json: bool, session: str, **arguments: Any) -> None:
    """Show a session's card and chapters."""
    if arguments.get("resume") and not session:
        raise BadInputError("toc: --resume needs the session to carry on from.")
    show(_ask("toc", as_json, None if arguments.get("recent") else session, arguments), as_json)


def _read(as_json: bool, ref: str, raw: bool = False, **arguments: Any) -> None:
    """Print the exact text of an event or range, such as k3f9a2#42, k3f9a2#40-48 or, in the latest session, '#42'."""

    async def run(library: Library) -> Any:
        whole = await session_of(library, "") + ref.strip() if ref.strip().startswith("#") else ref
        return await (library.read_raw(whole) if raw else library.read_event(whole, **arguments))

    found = with_library(run, structured=as_json)
    if not raw:
        show(found, as_json)
    elif as_json:
        print(json.dumps({"events": [{"seq": seq, "text": text} for seq, text in found.items()]}))
    else:
        sys.stdout.buffer.write("\n".join([*found.values(), ""]).encode(errors="backslashreplace"))


def _search(as_json: bool, session: str = "", **arguments: Any) -> None:
    """Find text, or with no QUERY list events, in this folder's project. Put -- before a query that starts with -."""
    is_of_one = arguments.get("scope") == "session" or "chapter" in arguments or "compaction" in arguments
    reply = _ask("search", as_json, session if session or is_of_one else None, arguments)
    if reply.is_listing and not (as_json or reply.sessions):
        reply.hits.reverse()  # The end of the output is what stays on screen.
    show(reply, as_json)


def _probe(as_json: bool, session: str, **arguments: Any) -> None:
    """Check a session's compactions, or judge a summary. Exits with 1 if that fails."""
    reply = _ask("probe", as_json, session, arguments)
    show(reply, as_json)
    sys.exit(0 if reply.passed else 1)


def _questions(as_json: bool, session: str, **arguments: Any) -> None:
    """Set a recall quiz on a session, or mark its answers."""
    show(_ask("questions", as_json, session, arguments), as_json)


def _ask(tool: str, as_json: bool, target: str | None, arguments: Arguments) -> Any:
    """An empty `target` means the project's latest session, and None means no session."""

    async def run(library: Library) -> Any:
        session = None if target is None else await session_of(library, target)
        return await getattr(library, tool)(session=session, **arguments)

    return with_library(run, structured=as_json)


class _Mirror(NamedTuple):
    tool: str
    run: Callable[..., None]
    operand: click.Argument
    extras: tuple[click.Option, ...] = ()  # That only the command has.


_SESSION = click.Argument(["session"], metavar="[FILE|SESSION]", default="")
_RAW = click.Option(["--raw"], is_flag=True, help="All of it, with its secrets and colour codes.")
_IN_SESSION = click.Option(["--session"], metavar="FILE|SESSION", help="Search this session alone.")
_MIRRORS = {
    "compact": _Mirror("compact", _compact, _SESSION),
    "toc": _Mirror("toc", _toc, _SESSION),
    "read": _Mirror("read_event", _read, click.Argument(["ref"]), (_RAW,)),
    "search": _Mirror("search", _search, click.Argument(["query"], default=""), (_IN_SESSION,)),
    "probe": _Mirror("probe", _probe, _SESSION),
    "questions": _Mirror("questions", _questions, _SESSION),
}


def tool_command(name: str) -> click.Command:
    mirror = _MIRRORS[name]
    taken = {*_FOR_PROGRAMS, *(each.name for each in (mirror.operand, *mirror.extras))}
    derived = [_option(each) for each in arguments_of(getattr(Library, mirror.tool)) if each.name not in taken]

    def run(as_json: bool, **given: Any) -> None:
        stated = {key: value for key, value in given.items() if value is not None and value is not False}
        read = {key: _FROM_FILE[key](read_input(Path(stated[key]))) for key in stated.keys() & _FROM_FILE}
        mirror.run(as_json, **stated | read)

    parameters = [mirror.operand, *mirror.extras, *derived]
    return options.as_json(click.Command(name, callback=run, params=parameters, help=inspect.getdoc(mirror.run)))


def _option(argument: Argument) -> click.Option:
    name, about = argument.name, argument.description
    flags = [_OTHER_FLAGS.get(name, "--" + name.replace("_", "-")), name]
    if name in _FROM_FILE:
        return click.Option(flags, type=options.FILE, help=f"A file, or - for stdin. {about}")
    if argument.type == "boolean":
        return click.Option(flags, is_flag=True, help=about, hidden=name in _HIDDEN)
    kind = click.Choice(argument.choices) if argument.choices else _TYPES[argument.type]
    return click.Option(flags, type=kind, help=about + (f" [default: {argument.default}]" if argument.default else ""))
