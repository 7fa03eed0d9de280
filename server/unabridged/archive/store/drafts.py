"""Turns a reader's entries into what the archive stores. It is the costly step, so it runs outside the lock."""

import hashlib
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from unabridged.events import PLAIN, Detail, Event
from unabridged.logs.entries import LogEntry
from unabridged.logs.outcomes import program_output
from unabridged.text.known_secrets import KnownSecrets
from unabridged.text.screen import screen_text
from unabridged.text.secrets.printers import printed_secrets
from unabridged.text.secrets.values import distinctive_values
from unabridged.text.shown import shown, stored_forms
from unabridged.text.words import index_text

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Detail).decode
_NAMING_NODES = ("node", "rewind", "sends")  # These fields are never shown, and nearly every event has one.


class EventDraft(Struct, gc=False):
    """An event that is ready to be stored and has no seq yet."""

    entry: LogEntry
    name: str
    call_id: str
    detail: bytes | None
    key: int | None
    text: bytes
    words: bytes
    secrets: dict[str, str] | None = None  # The values that were masked in it, with their labels.
    spill: int | None = None


def draft(entry: LogEntry, spilled: bytes | None = None) -> EventDraft:
    """`spilled` is the content of the entry's side file, where that was found."""
    event, found = entry.event, dict[str, str]()
    data = event.text.encode(errors="surrogatepass")
    whole = original_text(entry, spilled)
    if event.detail.prints_secret:
        whole = _without_printed_secrets(whole, found)
    text, words = stored_forms(whole, data if whole is event.text else whole.encode(), found)
    detail = None if event.detail is PLAIN else _encode(_with_texts(event.detail, partial(shown, found=found)))
    words = b"" if event.detail.echo else words
    return EventDraft(
        entry, _plain(event.name), _plain(event.call_id), detail, _key(entry, data), text, words, found or None
    )


def mask_known(each: EventDraft, known: KnownSecrets) -> None:
    """Mask the secrets that were found in other events."""
    if known.occur_in(each.text):
        each.text = known.mask_bytes(each.text)
        each.words = each.words and index_text(each.text.decode()).encode()
    if each.detail and known.occur_in(each.detail):
        each.detail = _encode(_with_texts(_decode(each.detail), known.mask))


def unchanged_draft(event: Event) -> EventDraft:
    """Of an event as the archive shows it."""
    text = event.text.encode()
    words = b"" if event.detail.echo else index_text(event.text).encode()
    detail = None if event.detail is PLAIN else _encode(event.detail)
    return EventDraft(LogEntry(event), event.name, event.call_id, detail, None, text, words)


def unpack_detail(packed: bytes | None) -> Detail:
    return PLAIN if packed is None else _decode(packed)


def original_text(entry: LogEntry, spilled: bytes | None) -> str:
    return entry.event.text if spilled is None else spilled.decode("utf-8-sig", errors="replace")


def _without_printed_secrets(result: str, found: dict[str, str]) -> str:
    """The rules go first, because they may know what kind of secret it is."""
    text = shown(result, found)
    values = dict.fromkeys(printed_secrets(program_output(text)), "secret")
    found.update({each: label for value, label in values.items() for each in distinctive_values(value, label)})
    return KnownSecrets(values).mask(text)


def _plain(name: str) -> str:
    return name if name.isprintable() else screen_text(name)


def _with_texts(detail: Detail, change: Callable[[str], str]) -> Detail:
    """The detail with every text in it changed. Going by type, it cannot miss a field that is added later."""
    changes = {}
    for name in msgspec.to_builtins(detail):  # Only the fields that are set.
        old = getattr(detail, name)
        if (new := _changed(old, _plain if name in _NAMING_NODES else change)) != old:
            changes[name] = new
    return replace(detail, **changes) if changes else detail


def _changed(value: object, change: Callable[[str], str]) -> object:
    if type(value) is str:
        return change(value)
    if type(value) is tuple:
        return tuple(_changed(each, change) for each in value)
    if isinstance(value, Struct):
        return type(value)(*(_changed(each, change) for each in msgspec.structs.astuple(value)))
    return value


def _key(entry: LogEntry, text: bytes) -> int:
    # Times are left out: a client that copies history gives it new ones.
    event = entry.event
    identity = f"{event.kind}\0{entry.native_id}\0{event.call_id}\0".encode(errors="surrogatepass")
    return int.from_bytes(hashlib.sha256(identity + text).digest()[:8], signed=True)
