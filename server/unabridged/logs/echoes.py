"""Recognising our own calls and cards when they come back in a log."""

import re

from unabridged.events import MARK, OPENING, REF
from unabridged.logs.values import Json, first_string, string

_NAME = "unabridged"
_TOOLS = {"compact", "toc", "read_event", "search", "probe", "questions"}
_COMMAND = re.compile(
    r"""(?:^|[;&|(\n]|\b(?:uvx|run|time|-m)\ |\ -m\ )\ {0,8}  # where a command's name may stand
    (?:\w{1,60}=\S{0,200}\ ){0,8}(?:[^\s"']{0,200}[/\\])?unabridged(?:\.exe)?
    \ {1,8}(?:search|toc|read|compact|probe|questions|sessions|export)\b""",
    re.VERBOSE,
)
_WRAPPED_CARD = re.compile(r"(?:^|\n|>|: )[ \t]{0,8}" + OPENING.pattern)
_WRAPPER_CHARS = 600


def is_our_call(name: str, arguments: Json, command: str) -> bool:
    if command:
        return _NAME in command and _COMMAND.search(command) is not None
    if name in _TOOLS:
        return _names_our_session(arguments)
    # Some clients call every MCP tool through one tool of their own, or from a script.
    server = first_string(arguments, "server", "server_name", "serverName")
    script = string(arguments.get("input")) if name == "exec" else ""
    return _NAME in name.lower() or _NAME in server.lower() or f"{_NAME}__" in script


def _names_our_session(arguments: Json) -> bool:
    """Other servers have a `search` too, so a bare name counts only with a ref or a handle."""
    ref = string(arguments.get("ref")) or f"{string(arguments.get('session'))}#1"
    match = REF.fullmatch(ref)
    return match is not None and bool(match["session"] or "ref" in arguments)


def is_our_card(text: str) -> bool:
    """Whether this is a card or note of ours, perhaps after a few words of a client's wrapper."""
    head = text[:_WRAPPER_CHARS]
    return MARK in head and _WRAPPED_CARD.search(head) is not None
