"""Turns a reader's entries into what the archive stores. It is the costly step, so it runs outside the lock."""

import hashlib

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from unabridged.events import PLAIN, Detail
from unabridged.logs.entries import Entry
from unabridged.text.screen import screen_text
from unabridged.text.shown import shown, stored_forms

_encode = msgspec.msgpack.Encoder().encode


class Draft(Struct, gc=False):
    """An event that is ready to be stored and has no seq yet."""

    entry: Entry
    meaning: tuple[str, float | None, str, str, bytes | None]  # Its kind, time, name, call id and detail.
    key: int | None
    text: bytes
    words: bytes
    spill: int | None = None


def draft(entry: Entry, spilled: bytes | None = None) -> Draft:
    """`spilled` is the content of the entry's side file, where that was found."""
    event = entry.event
    data = event.text.encode(errors="surrogatepass")
    whole = original_text(entry, spilled)
    text, words = stored_forms(whole, data if spilled is None else whole.encode())
    detail = None if event.detail is PLAIN else _encode(_shown_detail(event.detail))
    meaning = event.kind.value, event.time, _plain(event.name), _plain(event.call_id), detail
    return Draft(entry, meaning, _key(entry, data), text, b"" if event.detail.echo else words)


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


def _key(entry: Entry, text: bytes) -> int:
    # Times are left out: a client that copies history gives it new ones.
    event = entry.event
    identity = f"{event.kind}\0{entry.native_id}\0{event.call_id}\0".encode(errors="surrogatepass")
    return int.from_bytes(hashlib.sha256(identity + text).digest()[:8], signed=True)
