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
_LISTS_OF_LINES = (f"{MARK}card", f"{MARK}salvage", f"{MARK}contents")  # The others may hold any text.
# Each opens with a pointer. On cards of the first release, a few words of heading came before it.
_ANCHOR_LINES = rf"(?:\r?\n[ \t>]*(?:[A-Z][^\n#]{{0,80}}: )?(?:{_HANDLE})?#[0-9]+ [^\r\n]*)*"
_BLANK_LINE = re.compile(r"\r?\n\r?\n(?![ \t#])")
_PASTE_OPENING = re.compile(r'(?:```\w*|"""|<pasted[^<>\n]*>)\s{0,8}\Z')
_PASTE_CLOSING = re.compile(r'\s*(?:```|"""|</pasted[^<>\n]*>)')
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
    elif name == "tool_call":
        name = string(arguments.get("id"))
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


def find_card(text: str) -> tuple[int, int] | None:
    """Where a card or note of ours starts and ends in a user message. The person may have typed on both sides."""
    opening = _WRAPPED_CARD.search(text)
    if opening is None:
        return None
    start = text.index(MARK, opening.start())
    if text.lstrip().startswith("<") and start < _WRAPPER_CHARS and not text.lstrip().startswith("<pasted"):
        return 0, len(text)  # A program put it there.
    margin = text[text.rfind("\n", 0, start) + 1 : start]
    margin = "" if margin.strip(" \t>") else margin  # What a terminal or a quote put before every line.
    end = _card_end(text, start, margin)
    before, after = _PASTE_OPENING.search(text, 0, start - len(margin)), _PASTE_CLOSING.match(text, end)
    return (before.start(), after.end()) if before and after else (start - len(margin), end)


def _card_end(text: str, start: int, margin: str) -> int:
    if not text.startswith(_LISTS_OF_LINES, start):
        return len(text)
    following = re.compile(rf"\n{re.escape(margin)}{OPENING.pattern}").search(text, start)
    limit = following.start() if following else len(text)
    if text.startswith(f"{MARK}card", start):
        for indent in (re.escape(margin), r"[ \t]+"):  # Pasting may strip the first line's margin alone.
            if anchors := re.compile(rf"\n{indent}## Anchors(?![^\r\n]){_ANCHOR_LINES}").search(text, start, limit):
                return anchors.end()
    blank = _BLANK_LINE.search(text, start, limit)
    return blank.start() if blank else limit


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
