"""How each compaction in a host went, for `status`.

It is a file of JSON lines beside the archive, since the archive may be the cause of a fallback.
It holds none of a conversation's text.
"""

import os
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec

from unabridged.settings import archive_settings

_MOST_BYTES = 512 << 10


class CompactionEnding(StrEnum):
    CARD = "card"
    FALLBACK = "fallback"  # The summary was to be replaced, and was not.
    SUMMARY = "summary"  # The host's own, as it is set up to.


class HostCompaction(msgspec.Struct):
    host: str
    time: float
    ending: CompactionEnding
    cause: str = ""
    seconds: float | None = None  # That our hook took.
    tokens: int = 0  # That no summariser had to read.
    session: str = ""


def record(compaction: HostCompaction) -> None:
    path = _journal()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(msgspec.json.encode(compaction) + b"\n")
        is_full = file.tell() > _MOST_BYTES
    if is_full:
        with suppress(PermissionError):  # Windows refuses while another process has it open. The next record retries.
            path.replace(_older())


def read_journal() -> list[HostCompaction]:
    """Oldest first."""
    compactions = []
    for path in (_older(), _journal()):
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(msgspec.DecodeError):  # A write was cut short.
                compactions.append(msgspec.json.decode(line, type=HostCompaction))
    return compactions


def _journal() -> Path:
    return archive_settings().beside_archive("compactions.jsonl")


def _older() -> Path:
    return _journal().with_suffix(".old.jsonl")
