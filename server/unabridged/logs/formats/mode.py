"""Following the working mode through a log that restates it."""

from typing import Any

from msgspec import Struct, field

from unabridged.events import Event
from unabridged.logs.formats.marks import with_mode


class ModeNews(Struct):
    """Keeps what has changed, by the names of `ModeChange`, until there is an event to carry it."""

    known: dict[str, Any] = field(default_factory=dict)
    untold: dict[str, Any] = field(default_factory=dict)

    def hear(self, **stated: Any) -> None:
        """None says nothing."""
        changed = {key: value for key, value in stated.items() if value is not None and value != self.known.get(key)}
        self.known |= changed
        self.untold |= changed

    def restate(self, *keys: str) -> None:
        """For what outlasts a rewind, which may take back the event that told of it."""
        self.untold |= {key: self.known[key] for key in keys if key in self.known}

    def tell(self, events: list[Event]) -> list[Event]:
        if events and self.untold:
            with_mode(events, **self.untold)
            self.untold = {}
        return events
