"""Imported files, kept byte for byte in compressed blocks."""

import hashlib
import json
from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple, Self

import msgspec
from msgspec import Struct, field

from unabridged.archive.store.compression import compress, damaged, decompress
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.migrations import DERIVATION
from unabridged.logs.entries import Bookmark

BLOCK_SIZE = 4 << 20
# A block smaller than this is packed again with the bytes that follow, or a log that grows a
# line at a time would hardly compress.
_SMALL_BLOCK = 256 << 10
_COLUMNS = "path, version, format, size, stamp, bookmark, unknown, problems, derivation, id"


class Source(Struct):
    """One version of one file."""

    path: str
    version: int = 1
    format: str = ""
    size: int = 0
    stamp: str = ""
    bookmark: Bookmark = field(default_factory=Bookmark)
    unknown: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # Its bad records, whichever import met them.
    derivation: int = DERIVATION
    id: int = 0  # 0 until it is stored.


class Block(NamedTuple):
    size: int
    hash: bytes
    data: bytes

    @classmethod
    def of(cls, raw: bytes) -> Self:
        return cls(len(raw), digest(raw), compress(raw))

    @classmethod
    def cut(cls, raw: bytes) -> list[Self]:
        return [cls.of(raw[at : at + BLOCK_SIZE]) for at in range(0, len(raw), BLOCK_SIZE)]

    def raw(self) -> bytes:
        raw = decompress(self.data)
        if digest(raw) != self.hash:
            raise damaged("a block does not match its hash")
        return raw


def digest(raw: bytes) -> bytes:
    return hashlib.sha256(raw).digest()


async def latest_source(db: Connection, path: str) -> Source | None:
    return await _first(db, "path = ? ORDER BY version DESC LIMIT 1", path)


async def get_source(db: Connection, source_id: int) -> Source:
    source = await _first(db, "id = ?", source_id)
    if source is None:
        raise damaged(f"source {source_id} is missing")
    return source


async def _first(db: Connection, where: str, value: object) -> Source | None:
    return next(iter(await db.named(_source, f"SELECT {_COLUMNS} FROM sources WHERE {where}", value)), None)


def _source(bookmark: bytes, unknown: str, problems: str, **fields: Any) -> Source:
    place = msgspec.msgpack.decode(bookmark, type=Bookmark)
    return Source(bookmark=place, unknown=json.loads(unknown), problems=json.loads(problems), **fields)


async def save_source(db: Connection, source: Source, blocks: Sequence[Block]) -> None:
    """Store the source's row and add `blocks` to its end. Sets its `id` and `size`."""
    start = source.size
    source.size += sum(block.size for block in blocks)
    source.id = await db.value(
        f"INSERT OR REPLACE INTO sources ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        *(source.path, source.version, source.format, source.size, source.stamp),
        *(msgspec.msgpack.encode(source.bookmark), json.dumps(source.unknown), json.dumps(source.problems)),
        *(source.derivation, source.id or None),
    )
    for block in blocks:
        await _add_block(db, source.id, start, block)
        start += block.size


async def _add_block(db: Connection, source_id: int, start: int, block: Block) -> None:
    if start and block.size < _SMALL_BLOCK:
        last = await db.row(
            "SELECT size, hash, data FROM blocks WHERE source = ? AND start >= ? AND start + size = ?",
            *(source_id, start - _SMALL_BLOCK, start),
        )
        if last:
            start, block = start - last[0], Block.of(Block(*last).raw() + block.raw())
    await db.rows("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", source_id, start, *block)


async def block_hashes(db: Connection, source: Source) -> list[tuple[int, int, bytes]]:
    """Each block's start, size and hash, in order."""
    return await db.rows("SELECT start, size, hash FROM blocks WHERE source = ? ORDER BY start", source.id)


async def source_bytes(db: Connection, source: Source) -> AsyncIterator[bytes]:
    """The file's bytes, a block at a time, each checked against its hash."""
    start = 0
    while start < source.size:
        raw = await read_block(db, source, start)
        start += len(raw)
        yield raw


async def read_block(db: Connection, source: Source, start: int) -> bytes:
    row = await db.row("SELECT size, hash, data FROM blocks WHERE source = ? AND start = ?", source.id, start)
    if row is None:
        raise damaged(f"bytes from {start} of {source.path} are missing")
    return Block(*row).raw()[: source.size - start]


async def archived_states(db: Connection) -> dict[str, tuple[str, int]]:
    """By path, the stamp and size of each file's latest version."""
    rows = await db.rows("SELECT path, stamp, size FROM sources ORDER BY version")
    return {path: (stamp, size) for path, stamp, size in rows}
