"""The agent's own words about its work: a hand-off note, and pins."""

import time

from unabridged.errors import BadInputError
from unabridged.events import Act, Event, Kind, parse_ref
from unabridged.logs.notes import encode_note
from unabridged.text.shown import shown


def note_records(history: list[Event], note: str, pin: str, unpin: str) -> list[bytes]:
    """The records to archive. A retry adds none."""
    now, pins, records = time.time(), _pins(history), []
    if unpin and (withdrawn := _withdrawn(history, unpin)) in pins:
        records.append(encode_note(withdrawn, now, Act.UNPIN))
    if pin and shown(pin) not in pins:
        records.append(encode_note(pin, now, Act.PIN))
    if note and shown(note) != _latest_note(history):
        records.append(encode_note(note, now))
    return records


def _pins(history: list[Event]) -> set[str]:
    acts = {event.text: event.detail.act for event in history if event.detail.act in (Act.PIN, Act.UNPIN)}
    return {text for text, act in acts.items() if act is Act.PIN}


def _latest_note(history: list[Event]) -> str | None:
    return next((event.text for event in reversed(history) if event.kind is Kind.NOTE and not event.detail.act), None)


def _withdrawn(history: list[Event], name: str) -> str:
    """The text of the pin that `name` gives by its text or ref."""
    for event in reversed(history):
        if event.detail.act is Act.PIN and (event.text == shown(name) or event.ref == parse_ref(name, event.session)):
            return event.text
    raise BadInputError(f"There is no pin {name[:80]!r}. Give its ref or its exact text, as on the card.")
