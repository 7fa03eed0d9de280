"""Turns a reader's entries into what the archive stores. It is the costly step, so it runs outside the lock."""

import hashlib

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from unabridged.events import PLAIN, Detail, Event
from unabridged.logs.entries import Entry
from unabridged.text.screen import screen_text
from unabridged.text.shown import shown, shown_and_encoded
from unabridged.text.words import index_text

_encode = msgspec.msgpack.Encoder().encode


class Draft(Struct, gc=False):
    """An event that is ready to be stored and has no seq yet."""

    entry: Entry
    event: Event  # As shown.
    key: int | None
    text: bytes
    words: str
    detail: bytes | None
    spill: int | None = None


def draft(entry: Entry, spilled: bytes | None = None) -> Draft:
    """`spilled` is the content of the entry's side file, where that was found."""
    event = entry.event
    text, data = shown_and_encoded(original_text(entry, spilled))
    detail = _shown_detail(event.detail)
    seen = Event(event.kind, text, event.time, _plain(event.name), _plain(event.call_id), detail)
    words = "" if detail.echo else index_text(text)
    return Draft(entry, seen, _key(entry), data, words, None if detail == PLAIN else _encode(detail))


def original_text(entry: Entry, spilled: bytes | None) -> str:
    return entry.event.text if spilled is None else spilled.decode("utf-8-sig", errors="replace")


def _plain(name: str) -> str:
    return name if name.isprintable() else screen_text(name)


def _shown_detail(detail: Detail) -> Detail:
    if not (detail.command or detail.paths or detail.todos or detail.said or detail.job):
        return detail
    return replace(
        detail,
        command=shown(detail.command),
        paths=tuple(map(shown, detail.paths)),
        todos=tuple(replace(todo, text=shown(todo.text), id=_plain(todo.id)) for todo in detail.todos),
        said=shown(detail.said),
        job=_plain(detail.job),
    )


def _key(entry: Entry) -> int:
    # Times are left out: a client that copies history gives it new ones.
    event = entry.event
    identity = f"{event.kind}\0{entry.native_id}\0{event.call_id}\0{event.text}".encode(errors="surrogatepass")
    return int.from_bytes(hashlib.sha256(identity).digest()[:8], signed=True)
