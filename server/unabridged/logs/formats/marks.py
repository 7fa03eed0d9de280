"""Adding to events what a log says outside their text."""

from typing import Any

from msgspec.structs import replace

from unabridged.events import Detail, Event, Kind, ModeChange, Outcome, Rewind
from unabridged.logs.values import whole_number

WENT_BACK = "[the conversation goes back to an earlier point]"
_EVERY_TURN = 10**9


def mark(events: list[Event], **fields: Any) -> list[Event]:
    """Set these fields of each event's detail."""
    for event in events:
        event.detail = replace(event.detail, **fields)
    return events


def went_back(rewind: Rewind, text: str = WENT_BACK) -> Event:
    """A rewind gets an event of its own, so that it counts even when nothing has been said since."""
    return Event(Kind.INJECTED, text, detail=Detail(rewind=rewind))


def cleared() -> Event:
    """The person emptied the context, and the client goes on in the same log."""
    return went_back(Rewind(turns=_EVERY_TURN), "[the conversation starts afresh]")


def with_exit_code(result: Event, code: object) -> Event:
    """Add an exit code that the log keeps apart from the result's text."""
    code = whole_number(code)
    if code is not None and result.detail.outcome in (None, Outcome.FAILED):
        mark([result], exit_code=code, outcome=Outcome.FAILED if code else None)
    return result


def with_mode(events: list[Event], **news: Any) -> list[Event]:
    """Put news of the working mode on the first event."""
    if events and news:
        mark(events[:1], mode=replace(events[0].detail.mode or ModeChange(), **news))
    return events
