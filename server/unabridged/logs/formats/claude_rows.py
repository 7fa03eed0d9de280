"""What Claude Code's log says, and its plugins are not told: more of the newest messages, and where the plan is."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from unabridged.logs.values import parse_time

_REACH = 4 << 20  # Bytes on each side of the newest message. Those that stay after a compaction lie well within.


class ContextRow(NamedTuple):
    reply: str = ""  # The id of the model's reply that it is a part of.
    thinks: bool = False  # It holds a thinking block.
    is_summary: bool = False
    is_turn: bool = False  # The person or the model wrote it, and not the client.
    time: float | None = None


class _ContentBlock(msgspec.Struct):
    type: str = ""


class _RowMessage(msgspec.Struct):
    id: str = ""
    content: list[_ContentBlock] | str = ""


class _RowRecord(msgspec.Struct, rename="camel"):
    uuid: str
    message: _RowMessage
    timestamp: Any = None
    is_compact_summary: bool = False
    is_meta: bool = False


class _PlanMode(msgspec.Struct, rename="camel"):
    plan_file_path: str


class _Notice(msgspec.Struct):
    attachment: _PlanMode


def newest_rows(log: Path, uuid: str) -> dict[str, ContextRow]:
    """The message with this uuid and those around it, in order. Empty until the log holds its whole line."""
    rows, decoder = {}, msgspec.json.Decoder(_RowRecord)
    for line in _lines_around(log, f'"uuid":"{uuid}"'.encode()):
        with suppress(ValueError, RecursionError):  # Not a message.
            record = decoder.decode(line)
            content = record.message.content
            thinks = isinstance(content, list) and any("thinking" in block.type for block in content)
            rows[record.uuid] = ContextRow(
                record.message.id, thinks, record.is_compact_summary, not record.is_meta, parse_time(record.timestamp)
            )
    return rows


def plan_file(log: Path) -> Path | None:
    """The file that plan mode last named. Only the client's own notices count: a call's arguments are the model's."""
    with _bytes_of(log) as data:
        end = len(data)
        while (found := data.rfind(b'"planFilePath":"', 0, end)) >= 0:
            end = data.rfind(b"\n", 0, found) + 1
            with suppress(ValueError, RecursionError):
                notice = msgspec.json.decode(data[end : data.find(b"\n", found)], type=_Notice)
                return Path(notice.attachment.plan_file_path)
    return None


def _lines_around(log: Path, words: bytes) -> list[bytes]:
    with _bytes_of(log) as data:
        found = data.rfind(words)
        if found < 0 or (end := data.find(b"\n", found)) < 0:
            return []
        return data[max(0, data.rfind(b"\n", 0, found) - _REACH) : end + _REACH].split(b"\n")


@contextmanager
def _bytes_of(log: Path) -> Iterator[mmap.mmap | bytes]:
    """A log may have gigabytes, and what is sought is nearly always at its end."""
    if not log.is_file() or not log.stat().st_size:
        yield b""
        return
    with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data
