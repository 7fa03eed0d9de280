"""Changes JSON that may hold comments and trailing commas, leaving every other character as it was.

The standard parser reads a copy in which those are blanked out, so its offsets hold in the original.
Of JSON5, keys without quotes and strings in single ones are understood too.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_TOKEN = re.compile(rf"{_STRING}|[\w$]++(?=\s*:)|[\w.+-]+|\S")
_BARE_KEY = re.compile(r"[\w$]+\s*:")
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*(?s:.*?)\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_PUNCTUATION = re.compile(r"[\s,:]*")
_SPACE = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


class _JsonItem(NamedTuple):
    """A member of an object, or an element of an array."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def load(text: str, *, json5: bool = False) -> Any:
    return json.loads(_TOKEN.sub(_as_json, _strict(text)) if json5 else _strict(text))


def rewrite(text: str, wanted: Any) -> str:
    """Make `text` say `wanted`, one small splice at a time."""
    while (changed := _step(text, wanted)) is not None:
        text = changed
    return text


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0], text)


def _strict(text: str) -> str:
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def _as_json(token: re.Match[str]) -> str:
    if token[0].startswith("'"):
        escapes = {"\\'": "'", '"': '\\"'}
        return '"' + re.sub(r'\\.|"', lambda each: escapes.get(each[0], each[0]), token[0][1:-1]) + '"'
    return f'"{token[0]}"' if _BARE_KEY.match(token.string, token.start()) else token[0]


def _decode(strict: str, start: int) -> tuple[Any, int]:
    """The key or value that starts here, and where it ends."""
    if not _BARE_KEY.match(strict, start):
        with suppress(json.JSONDecodeError):
            return _DECODER.raw_decode(strict, start)
    depth, tokens = 0, []
    for token in _TOKEN.finditer(strict, start):
        tokens.append(_as_json(token))
        if not (depth := depth + (token[0] in "{[") - (token[0] in "}]")):
            break
    return json.loads("".join(tokens)), token.end()


def _step(text: str, wanted: Any) -> str | None:
    """Mend the first difference. None when there is none."""
    strict = _strict(text)
    start = len(strict) - len(strict.lstrip())
    value, end = _decode(strict, start)
    return None if value == wanted else _mend(text, strict, _JsonItem(None, value, start, start, end), wanted)


def _mend(text: str, strict: str, node: _JsonItem, wanted: Any) -> str:
    if type(node.value) is not type(wanted) or not isinstance(wanted, dict | list):
        return text[: node.value_start] + _dump(text, wanted, _indent_at(text, node.start)) + text[node.end :]
    items = list(_items(strict, node))
    if isinstance(wanted, list):
        pairs = zip(items, wanted, strict=False)
        place = next((place for place, (item, value) in enumerate(pairs) if item.value != value), None)
        if len(items) > len(wanted):
            return _cut(text, node, items, len(wanted) if place is None else place)
        if place is None:
            return _append(text, node, items, "", wanted[len(items)])
        return _mend(text, strict, items[place], wanted[place])
    for key, place in {item.key: place for place, item in enumerate(items)}.items():  # A repeated key's last wins.
        if key not in wanted:
            return _cut(text, node, items, place)
        if items[place].value != wanted[key]:
            return _mend(text, strict, items[place], wanted[key])
    key = next(key for key in wanted if key not in node.value)
    return _append(text, node, items, f"{json.dumps(key)}: ", wanted[key])


def _items(strict: str, node: _JsonItem) -> Iterator[_JsonItem]:
    at = node.value_start + 1
    while (start := _skip(_PUNCTUATION, strict, at)) < node.end - 1:
        key, at = _decode(strict, start) if isinstance(node.value, dict) else (None, start)
        value_start = _skip(_PUNCTUATION, strict, at)
        value, at = _decode(strict, value_start)
        yield _JsonItem(key, value, start, value_start, at)


def _append(text: str, node: _JsonItem, items: list[_JsonItem], label: str, value: Any) -> str:
    outer = _indent_at(text, node.value_start)
    on_own_lines = items and "\n" in text[node.value_start : items[-1].start]
    indent = _indent_at(text, items[-1].start) if on_own_lines else outer + _indent_unit(text)
    at = len(text[: node.end - 1].rstrip())  # After any comment on the last item, which belongs to that item.
    new = f"\n{indent}{label}{_dump(text, value, indent)}"
    if not items:
        return text[:at] + new + ("" if "\n" in text[at : node.end] else f"\n{outer}") + text[at:]
    if _comma(text, items[-1].end, at) is not None:
        return f"{text[:at]}{new},{text[at:]}"
    return f"{text[: items[-1].end]},{text[items[-1].end : at]}{new}{text[at:]}"


def _cut(text: str, node: _JsonItem, items: list[_JsonItem], place: int) -> str:
    item = items[place]
    before, after = text[: item.start], text[item.end :]
    if (comma := _comma(text, item.end, node.end if item is items[-1] else items[place + 1].start)) is not None:
        after = text[item.end : comma] + text[comma + 1 :]
    elif place and (comma := _comma(text, items[place - 1].end, item.start)) is not None:
        before = text[:comma] + text[comma + 1 : item.start]
    if len(before.rstrip()) == node.value_start + 1 and after.lstrip()[0] in "]}":
        return before.rstrip() + after.lstrip()
    line_start = before.rstrip(" \t")
    # The item's line goes with it, unless that would draw what follows into a comment.
    in_comment = _blank(_COMMENT, before).rstrip() != before.rstrip() and not after.startswith("\n")
    return (line_start[:-1] if line_start.endswith("\n") and not in_comment else before) + after


def _comma(text: str, start: int, end: int) -> int | None:
    found = _blank(_COMMENT, text[start:end]).find(",")
    return start + found if found >= 0 else None


def _dump(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_indent_unit(text), ensure_ascii=False).replace("\n", "\n" + indent)


def _indent_unit(text: str) -> str:
    match = re.search(r'\n([ \t]++)"', text)
    return match[1] if match else "  "


def _indent_at(text: str, offset: int) -> str:
    start = text.rfind("\n", 0, offset) + 1
    return text[start : _skip(_SPACE, text, start)]


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset
