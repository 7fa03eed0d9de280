"""What Claude Code's log says of its newest messages, and its plugins are not told."""

import mmap
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from unabridged.logs.values import objects

_REACH = 4 << 20  # Bytes before the newest message. The messages that stay after a compaction lie well within them.


class Row(NamedTuple):
    reply: str = ""  # The id of the model's reply that it is a part of.
    thinks: bool = False  # It holds a thinking block.
    is_summary: bool = False


class _Message(msgspec.Struct):
    id: str = ""
    content: Any = None


class _Record(msgspec.Struct, rename="camel"):
    uuid: str
    message: _Message
    is_compact_summary: bool = False


def newest_rows(log: Path, uuid: str) -> dict[str, Row]:
    """The message with this uuid and those just before it, by uuid. Empty until the log holds its whole line."""
    rows, decoder = {}, msgspec.json.Decoder(_Record)
    for line in _lines_through(log, f'"uuid":"{uuid}"'.encode()):
        with suppress(msgspec.DecodeError, ValueError, RecursionError):  # Not a message.
            record = decoder.decode(line)
            thinks = any("thinking" in str(block.get("type")) for block in objects(record.message.content))
            rows[record.uuid] = Row(record.message.id, thinks, record.is_compact_summary)
    return rows


def _lines_through(log: Path, words: bytes) -> list[bytes]:
    try:
        with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            found = data.rfind(words)
            end = data.find(b"\n", found) if found >= 0 else -1
            if end < 0:
                return []
            return data[max(0, data.rfind(b"\n", 0, found) - _REACH) : end].split(b"\n")
    except (OSError, ValueError):  # It is missing, or still empty.
        return []
