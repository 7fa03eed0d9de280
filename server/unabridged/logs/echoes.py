"""Recognising our own calls and cards when they come back in a log."""

import re
import shlex

from unabridged.events import MARK, OPENING
from unabridged.logs.values import Json, first_string, string

_NAME = "unabridged"
_TOOLS = ("compact", "toc", "read_event", "search", "probe", "questions")
# Clients join the server's name, as it was configured, to the tool's in many ways.
_QUALIFIED_TOOL = re.compile(rf"{_NAME}(?:[_-](?:mcp|server|local|dev|http))?[_./:-]+(?:{'|'.join(_TOOLS)})$")
_SCRIPT_CALL = re.compile(r"\btools\.(\w+)")
_HANDLE = r"[a-z][0-9][0-9a-z]{4,30}"
_OUR_REF = re.compile(rf"(?:{_HANDLE})?#[0-9]+(?:[-–]#?[0-9]+)?")

_OUR_COMMAND = re.compile(
    r"(?:\w+=\S* |(?:time|uvx|uv run|pipx run|(?:\S*[/\\])?py(?:thon[\d.]*)?(?:\.exe)? -m) )*"
    r"(?:\S*[/\\])?unabridged(?:\.exe)? (?:search|toc|read|compact|probe|questions|sessions|export)(?: |$)"
)
_SILENT_COMMANDS = frozenset({"cd", "export", "true"})
_FILTERS = frozenset({"head", "tail", "grep", "rg", "jq", "cat", "wc", "sort", "uniq", "cut", "less"})
_HARMLESS_REDIRECTION = re.compile(r"\d?>(?:&\d| ?/dev/null)")
_OPERATORS = ";&|<>()\n"

_WRAPPED_CARD = re.compile(r"(?:^|\n|>|: )[ \t]{0,8}" + OPENING.pattern)
_WRAPPER_CHARS = 600
_MARKERS = (f"{MARK}removed\n", f"{MARK}trim", f"{MARK}prune")


def is_our_call(name: str, arguments: Json, command: str) -> bool:
    """Whether all that this call gives back is ours."""
    if command:
        return _NAME in command and _runs_only_ours(command)
    if name in _TOOLS:
        return _names_our_session(arguments)
    # Some clients call every MCP tool through one tool of their own, or from a script.
    if server := first_string(arguments, "server", "server_name", "serverName"):
        name = f"{server}/{first_string(arguments, 'tool', 'tool_name', 'toolName', 'name')}"
    names = _SCRIPT_CALL.findall(string(arguments.get("input"))) if name == "exec" else [name]
    return bool(names) and all(_NAME in each.lower() and _QUALIFIED_TOOL.search(each.lower()) for each in names)


def is_our_reply(tool: str, text: str) -> bool:
    """Whether a result is ours though its call did not show it. A file or page that holds a card is not."""
    if not OPENING.match(text):
        return False
    return not tool or tool.endswith(_TOOLS) or text.startswith(_MARKERS)  # A marker stands in for any tool's result.


def is_our_card(text: str) -> bool:
    """Whether this is a card or note of ours, perhaps after a few words of a client's wrapper."""
    head = text[:_WRAPPER_CHARS]
    return MARK in head and _WRAPPED_CARD.search(head) is not None


def _names_our_session(arguments: Json) -> bool:
    """Other servers have a `search` too, so a bare name counts only with a ref or a handle."""
    ref, session = string(arguments.get("ref")), string(arguments.get("session"))
    return bool(_OUR_REF.fullmatch(ref) or re.fullmatch(_HANDLE, session))


def _runs_only_ours(line: str) -> bool:
    """Any doubt means no: the output of an echo is hidden from cards and search."""
    if "`" in line or "$(" in line:
        return False
    lexer = shlex.shlex(
        _HARMLESS_REDIRECTION.sub("", line.replace("\\\n", " ")), punctuation_chars=_OPERATORS, posix=True
    )
    lexer.whitespace, lexer.whitespace_split, lexer.escape, lexer.commenters = " \t\r", True, "", ""
    commands: list[tuple[str, list[str]]] = [(";", [])]  # Each with the operator before it.
    try:
        for word in lexer:
            if word and not word.strip(_OPERATORS):
                commands.append((word.strip() or ";", []))
            else:
                commands[-1][1].append(word.replace(" ", "_"))
    except ValueError:
        return False
    others = [(before, words[0]) for before, words in commands if words and not _OUR_COMMAND.match(" ".join(words))]
    return len(others) < sum(bool(words) for _, words in commands) and all(
        program in (_FILTERS if before == "|" else _SILENT_COMMANDS) for before, program in others
    )
