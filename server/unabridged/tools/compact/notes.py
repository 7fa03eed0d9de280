"""The agent's own words about its work: a hand-off note, and pins."""

import time

from unabridged.errors import BadInputError
from unabridged.events import Act, Event, parse_ref
from unabridged.facts.notes import latest_note, standing_pins
from unabridged.logs.notes import encode_note
from unabridged.text.shown import shown


def note_records(history: list[Event], note: str, pin: str, unpin: str) -> list[bytes]:
    """The records to archive. A retry adds none."""
    now, pins, records = time.time(), {each.text for each in standing_pins(history)}, []
    latest = latest_note(history)
    if unpin and (withdrawn := _withdrawn(history, unpin)) in pins:
        records.append(encode_note(withdrawn, now, Act.UNPIN))
    if pin and shown(pin) not in pins:
        records.append(encode_note(pin, now, Act.PIN))
    if note and (latest is None or shown(note) != latest.text):
        records.append(encode_note(note, now))
    return records


def _withdrawn(history: list[Event], name: str) -> str:
    """The text of the pin that `name` gives by its text or ref."""
    for event in reversed(history):
        if event.detail.act is Act.PIN and (event.text == shown(name) or event.ref == parse_ref(name, event.session)):
            return event.text
    raise BadInputError(f"There is no pin {name[:80]!r}. Give its ref or its exact text, as on the card.")
