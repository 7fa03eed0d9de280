"""Reads the operations of a trim."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from unabridged.errors import BadInputError
from unabridged.events import Ref, parse_ref

NO_CHANGE = "<<NO_CHANGE>>"
_OPEN, _CLOSE = "---content---", "---end---"
_LINE = re.compile(r"(?P<verb>delete-text|delete|rewrite|summari[sz]e)\s*:\s*(?P<rest>.*)", re.IGNORECASE)
GRAMMAR = (
    f'delete: 3, 7-9 | delete-text: 5, "fragment" | rewrite: 4 or summarize: 10-20, then lines {_OPEN}, text, {_CLOSE}'
)


class Operation(NamedTuple):
    line: int
    verb: str  # delete, delete-text, rewrite or summarize
    refs: list[Ref]
    text: str = ""  # The fragment, or the new content.

    def error(self, cause: str) -> BadInputError:
        return _error(self.line, cause)


def read_manifest(manifest: str, session: str) -> list[Operation]:
    """Bare numbers are events of `session`."""
    lines = enumerate(re.split(r"\r\n?|\n", manifest.removeprefix("\ufeff")), 1)
    operations, unchanged = [], 0
    for number, line in lines:
        line = line.strip()
        if line == NO_CHANGE:
            unchanged = number
        elif line and not line.startswith("```"):
            operations.append(_operation(number, line, lines, session))
    if unchanged and operations:
        raise _error(unchanged, f"{NO_CHANGE} must stand alone")
    if not unchanged and not operations:
        raise _error(1, f"there is no operation. Write {GRAMMAR}; or {NO_CHANGE}")
    return operations


def _operation(number: int, line: str, lines: Iterator[tuple[int, str]], session: str) -> Operation:
    match = _LINE.fullmatch(line)
    if match is None:
        raise _error(number, f"{line[:60]!r} is no operation. Write {GRAMMAR}")
    verb, rest = match["verb"].lower().replace("ise", "ize"), match["rest"]
    if verb == "delete":
        return Operation(number, verb, [_ref(number, each, session) for each in rest.split(",")])
    place, _, fragment = rest.partition(",") if verb == "delete-text" else (rest, "", "")
    ref = _ref(number, place, session)
    if verb != "summarize" and ref.first != ref.last:
        raise _error(number, f"{verb} takes one event. For a range, use delete or summarize")
    text = _fragment(number, fragment.strip()) if verb == "delete-text" else _block(number, lines)
    return Operation(number, verb, [ref], text)


def _ref(number: int, text: str, session: str) -> Ref:
    written = "".join(text.split()) if not re.search(r"\w\s+\w", text) else text
    ref = parse_ref(written if "#" in written else f"#{written}", session)
    if ref is None or not 1 <= ref.first <= ref.last:
        raise _error(number, f"{text.strip()[:40]!r} is not an event or a rising range, such as 3 or 7-9")
    return ref


def _fragment(number: int, quoted: str) -> str:
    if len(quoted) < 3 or quoted[0] != '"' or quoted[-1] != '"':
        raise _error(number, 'the fragment must stand in double quotes, as in delete-text: 5, "fragment"')
    try:
        return str(json.loads(quoted, strict=False))
    except ValueError:  # Its quotes and backslashes were left as they stand in the event.
        return quoted[1:-1]


def _block(number: int, lines: Iterator[tuple[int, str]]) -> str:
    if next((line.strip() for _, line in lines if line.strip()), "") != _OPEN:
        raise _error(number, f"the next line must be {_OPEN}")
    content: list[str] = []
    for _, line in lines:
        if line.strip() == _CLOSE:
            if not (text := "\n".join(content).strip("\n")).strip():
                raise _error(number, "its content is empty. To leave nothing, use delete")
            return text
        content.append(line)
    raise _error(number, f"its content has no {_CLOSE} line")


def _error(number: int, cause: str) -> BadInputError:
    return BadInputError(f"Nothing was trimmed. Line {number} of `operations`: {cause}.")
