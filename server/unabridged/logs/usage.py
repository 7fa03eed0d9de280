"""The client's own counts of the tokens in its model's context.

Only the page shows them, so an import passes them by and they are read from the stored bytes on demand.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from unabridged.logs.packing import ZSTD_MAGIC, Frames
from unabridged.logs.values import mapping, whole_number


class WhatIsCounted(Enum):
    THIS_REQUEST = auto()  # What the model was sent before it wrote this record.
    LAST_REQUEST = auto()  # What it was sent before it wrote the records just above.
    BEFORE_SUMMARY = auto()  # The context that the next summary replaced.


class TokenCount(NamedTuple):
    start: int  # Of its record, as `Entry.start` counts.
    counted: WhatIsCounted
    tokens: int


class _UsageMessage(Struct, gc=False):
    usage: Any = None


class _Payload(Struct, gc=False):
    info: Any = None


class _UsageRecord(Struct, rename="camel", gc=False):
    """The fields that hold counts, in any format."""

    type: Any = None
    message: _UsageMessage | None = None
    compact_metadata: Any = None
    tokens_before: Any = None
    payload: _Payload | None = None
    tokens: Any = None
    data: _UsageMessage | None = None


def _total(counts: object, *names: str) -> int:
    return sum(whole_number(mapping(counts).get(name)) or 0 for name in names)


def _claude_code(record: _UsageRecord) -> tuple[WhatIsCounted, int]:
    if record.message is None:
        return WhatIsCounted.BEFORE_SUMMARY, _total(record.compact_metadata, "preTokens")
    names = "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"
    return WhatIsCounted.THIS_REQUEST, _total(record.message.usage, *names)


def _pi(record: _UsageRecord) -> tuple[WhatIsCounted, int]:
    if record.message is None:
        return WhatIsCounted.BEFORE_SUMMARY, whole_number(record.tokens_before) or 0
    return WhatIsCounted.THIS_REQUEST, _total(record.message.usage, "input", "cacheRead", "cacheWrite")


def _codex(record: _UsageRecord) -> tuple[WhatIsCounted, int]:
    """Its input includes what was cached."""
    info = mapping(record.payload.info if record.payload else None)
    return WhatIsCounted.LAST_REQUEST, _total(info.get("last_token_usage"), "input_tokens")


def _gemini(record: _UsageRecord) -> tuple[WhatIsCounted, int]:
    """A message may gain its count only when it is written a second time."""
    return WhatIsCounted.LAST_REQUEST, _total(record.tokens, "input")


def _dsh(record: _UsageRecord) -> tuple[WhatIsCounted, int]:
    usage = record.data.usage if record.data and record.type == "assistant/message" else None
    return WhatIsCounted.THIS_REQUEST, _total(usage, "inputTokens", "cacheReadTokens", "cacheWriteTokens")


COUNTING_FORMATS: dict[str, Callable[[_UsageRecord], tuple[WhatIsCounted, int]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "dsh": _dsh,
    "gemini": _gemini,
    "pi": _pi,
}
_decode = msgspec.json.Decoder(_UsageRecord).decode


def token_counts(log_format: str, blocks: Iterable[bytes]) -> Iterator[TokenCount]:
    """Those in a log of one record a line. A failed request logs 0, which is no count."""
    read, previous = COUNTING_FORMATS[log_format], 0
    for start, line in _lines(_decompressed(blocks)):
        try:
            counted, tokens = read(_decode(line))
        except (ValueError, RecursionError):
            continue
        # A count that stands apart from its request is repeated, even after a compaction has outdated it.
        if tokens > 0 and (counted is not WhatIsCounted.LAST_REQUEST or tokens != previous):
            previous = tokens
            yield TokenCount(start, counted, tokens)


def _decompressed(blocks: Iterable[bytes]) -> Iterator[bytes]:
    frames = None
    for number, block in enumerate(blocks):
        if number == 0 and block.startswith(ZSTD_MAGIC):
            frames = Frames(0, 0)
        yield from frames.expand(block) if frames else (block,)


def _lines(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    start, rest = 0, b""
    for block in blocks:
        *lines, rest = (rest + block).split(b"\n")
        for line in lines:
            yield start, line
            start += len(line) + 1
    yield start, rest
