"""What the agent left with `compact`: pins, and a hand-off."""

from collections.abc import Sequence

from unabridged.events import Act, Event, Kind


def standing_pins(events: Sequence[Event]) -> list[Event]:
    pins: dict[str, Event] = {}
    for event in events:
        if event.detail.act in (Act.PIN, Act.UNPIN):
            pins.pop(event.text, None)
            pins |= {event.text: event} if event.detail.act is Act.PIN else {}
    return list(pins.values())


def latest_note(events: Sequence[Event]) -> Event | None:
    return next((event for event in reversed(events) if event.kind is Kind.NOTE and not event.detail.act), None)
