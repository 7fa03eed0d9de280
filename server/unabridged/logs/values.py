"""Text and times out of JSON values whose types nobody promised."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from unabridged.logs import limits

Json = dict[str, Any]

_DATA_URI = re.compile(r"data:([\w.+/-]{1,80});base64,[A-Za-z0-9+/=]{1024,}")
_YEAR_FIRST = re.compile(r"(\d{4})[/.](\d\d)[/.](\d\d)")
_YEAR_3000 = 32_503_680_000


def string(value: object) -> str:
    """A string as it is, a whole number (as ids may be) in digits, and anything else as empty."""
    if type(value) is str:
        return value
    return str(value) if type(value) is int else ""


def whole_number(value: object) -> int | None:
    """A whole number, even if it was saved as `1.0` or `"1"`."""
    if type(value) is float and value.is_integer():
        return int(value)
    return int(digits) if re.fullmatch(r"-?[0-9]{1,18}", digits := string(value)) else None


def first_string(record: Json, *keys: str) -> str:
    for key in keys:
        if key in record and (value := string(record[key])):
            return value
    return ""


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def unwrap(value: Any) -> Any:
    """The object inside a string of JSON, as OpenAI sends arguments. Anything else is left alone."""
    if not (isinstance(value, str) and value.lstrip().startswith("{")):
        return value
    try:
        return msgspec.json.decode(value)
    except (ValueError, RecursionError):
        try:
            return json.loads(value, strict=False)  # Takes the lone surrogates and NaN that msgspec will not.
        except (ValueError, RecursionError):
            return value


def render(value: Any, main: str = "") -> str:
    """Show a value as `key: value` lines with every string unescaped. The `main` key's value leads, bare."""
    if not isinstance(value, dict):
        return without_base64("\n".join(_lines("", value, 0)) if value is not None else "")
    lines = [value[main]] if main else []
    for key, item in value.items():
        if key == main:
            continue
        if type(item) is str:
            lines.append(f"{key}: {item}")
        else:
            lines.extend(_lines(key, item, 1))
    return without_base64("\n".join(lines))


def _lines(key: str, value: Any, depth: int) -> Iterator[str]:
    if depth > limits.NESTING:
        raise RecursionError
    if value and isinstance(value, dict):
        for name, item in value.items():
            yield from _lines(name, item, depth + 1)
    elif value and isinstance(value, list):
        for item in value:
            yield from _lines(key, item, depth + 1)
    else:
        text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
        yield f"{key}: {text}" if key else text


def without_base64(text: str) -> str:
    return _DATA_URI.sub(r"[\1 data]", text) if len(text) > 1024 and ";base64," in text else text


def content_text(content: Any) -> str:
    """The text of a string or a list of content blocks, with a placeholder for each image or file."""
    if type(content) is str:
        return without_base64(content)
    if isinstance(content, list):
        return "\n".join(block_text(block) if isinstance(block, dict) else render(block) for block in content)
    return block_text(content) if isinstance(content, dict) else render(content)


def block_text(block: Json) -> str:
    if isinstance(text := block.get("text"), str):
        return without_base64(text)
    if block.get("type") in ("text", "input_text", "output_text") and block.get("text") is None:
        return ""
    return placeholder(block) or render(block)


def placeholder(block: Json) -> str:
    """What stands for a block of binary data. Empty for any other block."""
    kind = string(block.get("type")).removeprefix("input_").removesuffix("_url")
    if "inlineData" in block:
        kind = "file"
    if kind not in ("image", "audio", "video", "file", "document", "resource"):
        return ""
    for key in ("source", "image_url", "file", "inlineData", "resource", "attachment"):
        block = block | mapping(block.get(key))
    if readable := string(block.get("data" if block.get("type") == "text" else "text")):
        return readable
    label = first_string(block, "filename", "title", "name", "media_type", "mimeType", "mediaType", "url", "image_url")
    label = label[:200].removeprefix("data:").partition(";base64")[0]
    return f"[{kind}: {label}]" if label else f"[{kind}]"


def parse_time(value: object) -> float | None:
    """Seconds since 1970, from ISO 8601, RFC 2822 or a count of seconds or finer. No zone means UTC."""
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return _respelt_time(value.strip()) if len(value) < 64 else None
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, int | float) and not isinstance(value, bool):
        for per_second in (1, 10**3, 10**6, 10**9):
            if 0 <= value < _YEAR_3000 * per_second:
                return value / per_second
    return None


def _respelt_time(text: str) -> float | None:
    from email.utils import parsedate_to_datetime  # Slow to import, and seldom needed.

    iso = _YEAR_FIRST.sub(r"\1-\2-\3", text).upper().removesuffix("UTC").removesuffix("GMT").strip()
    for parse, spelling in ((datetime.fromisoformat, iso), (parsedate_to_datetime, text)):
        try:
            return parse_time(parse(spelling).isoformat())
        except (ValueError, OverflowError):
            continue
    return parse_time(float(text)) if re.fullmatch(r"[0-9]+(\.[0-9]*)?", text) else None
