"""What Claude Code's log says of its newest messages, and its plugins are not told."""

import mmap
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from unabridged.logs.values import objects, parse_time

_REACH = 4 << 20  # Bytes on each side of the newest message. Those that stay after a compaction lie well within.


class Row(NamedTuple):
    reply: str = ""  # The id of the model's reply that it is a part of.
    thinks: bool = False  # It holds a thinking block.
    is_summary: bool = False
    is_turn: bool = False  # The person or the model wrote it, and not the client.
    time: float | None = None


class _Message(msgspec.Struct):
    id: str = ""
    content: Any = None


class _Record(msgspec.Struct, rename="camel"):
    uuid: str
    message: _Message
    timestamp: Any = None
    is_compact_summary: bool = False
    is_meta: bool = False


def newest_rows(log: Path, uuid: str) -> dict[str, Row]:
    """The message with this uuid and those around it, in order. Empty until the log holds its whole line."""
    rows, decoder = {}, msgspec.json.Decoder(_Record)
    for line in _lines_around(log, f'"uuid":"{uuid}"'.encode()):
        with suppress(msgspec.DecodeError, ValueError, RecursionError):  # Not a message.
            record = decoder.decode(line)
            thinks = any("thinking" in str(block.get("type")) for block in objects(record.message.content))
            rows[record.uuid] = Row(
                record.message.id, thinks, record.is_compact_summary, not record.is_meta, parse_time(record.timestamp)
            )
    return rows


def _lines_around(log: Path, words: bytes) -> list[bytes]:
    try:
        with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            found = data.rfind(words)
            end = data.find(b"\n", found) if found >= 0 else -1
            if end < 0:
                return []
            return data[max(0, data.rfind(b"\n", 0, found) - _REACH) : end + _REACH].split(b"\n")
    except (OSError, ValueError):  # It is missing, or still empty.
        return []
