"""Our own format: the notes and messages that callers hand over, as JSON Lines."""

import json
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import msgspec
from msgspec.structs import replace

from unabridged.events import Act, Detail, Event, Kind, Rewind, Voice
from unabridged.logs.messages import blank, message_events, stamp
from unabridged.logs.prompts import injected
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, string

_KEY = "unabridged"
_ACTS = {"note": None, "pin": Act.PIN, "unpin": Act.UNPIN}


class ThreadPosition(NamedTuple):
    """Where a message stands in its thread."""

    number: int
    withdraws: Sequence[int] = ()  # The numbers of the messages that were taken back when it came.
    inserted: bool = False  # The program put it among older messages, so nobody has just said it.


def encode_note(text: str, time: float, act: Act | None = None) -> bytes:
    """The record of a note. `act` is PIN, UNPIN or None."""
    return _encode({_KEY: act or "note", "text": text, "time": time})


def encode_message(message: Json, time: float, *, relayed: bool, place: ThreadPosition | None = None) -> bytes:
    """The record of a message. `time` stands in where the message has no timestamp of its own."""
    record = {_KEY: "message", "message": message, "relayed": relayed, "time": time}
    return _encode(record | {"place": place._asdict()} if place else record)


def encode_event(event: Event) -> bytes:
    """The record of an event whose own file is not kept."""
    return _encode({_KEY: "event", "event": msgspec.to_builtins(event)})


def decode_messages(records: bytes) -> list[Json]:
    """The messages as they were sent, without those that were taken back."""
    sent = [record for record in map(json.loads, records.split(b"\n")) if record[_KEY] == "message"]
    withdrawn = {number for record in sent if "place" in record for number in record["place"]["withdraws"]}
    return [record["message"] for record in sent if record.get("place", {}).get("number") not in withdrawn]


def _encode(record: Json) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


class NotesReader(Reader):
    format: ClassVar[str] = "notes"

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get(_KEY) in ("message", "event", *_ACTS)

    def read(self, record: Json, out: Output) -> None:
        self.thread.client = "messages"
        kind = string(record.get(_KEY))
        if kind in _ACTS:
            out.add([Event(Kind.NOTE, string(record["text"]), detail=Detail(_ACTS[kind]))], record.get("time"))
        elif kind == "message":
            message = record["message"]
            events = message_events(self.dialogue, message) or blank(message)
            if record.get("relayed"):
                for event in events:
                    event.detail = replace(event.detail, voice=Voice.RELAYED)
            if "place" in record:
                events = _placed(events, ThreadPosition(**record["place"]))
            out.add(events, stamp(message) or record.get("time"))
        elif kind == "event":
            event = msgspec.convert(record["event"], Event)
            out.add([event], event.time)
        else:
            out.skip(kind)


def _placed(events: list[Event], place: ThreadPosition) -> list[Event]:
    if place.inserted:
        events = [each if each.kind is Kind.SUMMARY else injected(each.text) for each in events]
    if place.withdraws:
        events = events or [injected("")]
        events[0].detail = replace(events[0].detail, rewind=Rewind(withdraws=tuple(map(str, place.withdraws))))
    for event in events:
        event.detail = replace(event.detail, node=str(place.number))
    return events
