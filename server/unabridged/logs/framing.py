"""Finding the JSON values in bytes that are less than clean."""

import codecs
import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import msgspec

from unabridged.errors import BadInputError, NotALogError
from unabridged.logs.packing import ZIP_MAGIC

_HEAD_BYTES = 4096
_PADDING = re.compile(r"[\s\0\ufeff\x1a]*")
_TRANSCRIPT = re.compile(rb"(?:(?![{\[]).{0,300}\n){0,30}?user:[ \t]{0,8}\r?\n")
_ARRAY = re.compile(rb"\[\s*[{\[\]]")
_OPEN_LINE = re.compile(rb"\{.*[{\[,][ \t\r]*\n|\{[ \t\r]*\n")
_WIDE_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# Slower than msgspec, but takes what real logs hold: lone surrogates, NaN and raw control characters.
_LENIENT = json.JSONDecoder(strict=False)


class Layout(Enum):
    LINES = auto()
    DOCUMENT = auto()
    TRANSCRIPT = auto()
    ZIP = auto()


class LineValue(NamedTuple):
    """One value of a line, or the error that stands in its place."""

    start: int  # In bytes.
    value: Any
    error: Exception | None = None


def sniff(data: bytes | bytearray, *, last: bool) -> Layout | None:
    """A file's layout, judged by a head of fixed size so that block sizes cannot matter. None asks for more."""
    if len(data) < _HEAD_BYTES and not last:
        return None
    head = bytes(data[:_HEAD_BYTES])
    if head.startswith(ZIP_MAGIC):
        return Layout.ZIP
    if head.startswith(_WIDE_BOMS) or head[:4] in (b'{\0"\0', b'\0{\0"'):
        raise BadInputError("it is in UTF-16 or UTF-32. Save it as UTF-8, and import it again.")
    if head.startswith(b"\x1f\x8b"):
        raise NotALogError("it is compressed with gzip. Run gunzip on it first.")
    head = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if _ARRAY.match(head):
        return Layout.DOCUMENT
    if first := _OPEN_LINE.match(head):
        # A first record that was torn after a comma is followed by whole ones, not by the rest of a document.
        torn = first[0].rstrip().endswith(b",") and head.startswith(b"{", first.end()) and b"[" not in first[0]
        return Layout.LINES if torn else Layout.DOCUMENT
    return Layout.TRANSCRIPT if _TRANSCRIPT.match(head) else Layout.LINES


def _text(data: bytes | bytearray | memoryview) -> str:
    return str(data, "utf-8", "surrogateescape")


def _after_padding(text: str, position: int) -> int:
    padding = _PADDING.match(text, position)
    return padding.end() if padding else position


def split_line(line: bytes | memoryview) -> Iterator[LineValue]:
    """The values on a line that is not one clean object."""
    text = _text(line)
    measured = size = 0
    position = _after_padding(text, 0)
    while position < len(text):
        size += len(text[measured:position].encode("utf-8", "surrogateescape"))
        measured = position
        try:
            value, end = _LENIENT.raw_decode(text, position)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
            yield LineValue(size, None, ValueError(cause))
            position = _record_after_torn(text, position)
        except (ValueError, RecursionError) as error:  # Too deep, or a number too long.
            yield LineValue(size, None, error)
            return
        else:
            yield LineValue(size, value)
            position = _after_padding(text, end)


def _record_after_torn(text: str, torn: int) -> int:
    """A writer that was killed mid-record appends its next one to the same line. Records open alike."""
    opening = text[torn : torn + 6]
    start = torn
    for _ in range(8 if opening.startswith('{"') else 0):
        if (start := text.find(opening, start + 1)) < 0:
            break
        try:
            if _after_padding(text, _LENIENT.raw_decode(text, start)[1]) == len(text):
                return start
        except (ValueError, RecursionError):
            continue
    return len(text)


def split_document(data: bytes | bytearray) -> Iterator[Any]:
    """The records of a whole file: an array's items, or each top-level value."""
    try:
        items = msgspec.json.decode(data, type=list[msgspec.Raw])
    except (ValueError, RecursionError):
        yield from _split_leniently(_text(data))
    else:
        for item in items:  # One at a time: decoded, an export takes many times its size.
            yield next(split_line(memoryview(item))).value


def _split_leniently(text: str) -> Iterator[Any]:
    position = _after_padding(text, 0)
    while position < len(text):
        try:
            value, end = _LENIENT.raw_decode(text, position)
        except RecursionError:
            raise BadInputError("its JSON is nested too deeply to be a log.") from None
        except ValueError as error:
            raise BadInputError(
                f"it is not valid JSON ({error}). If it is still being written, import it again later."
            ) from None
        yield from value if isinstance(value, list) else [value]
        position = _after_padding(text, end)
