"""The history that a card is written from, and what several of its sections need to know about it."""

from collections.abc import Sequence

from unabridged.events import Event, Kind
from unabridged.facts.actions import find_actions
from unabridged.facts.git import find_commits


class Story:
    def __init__(self, events: Sequence[Event], session: str, *, goes_on: bool = False) -> None:
        self.events = events
        self.session = session
        self.goes_on = goes_on  # Newer turns follow the card, so nothing in it is the latest.
        self.actions = find_actions(events)
        self.commits = find_commits(self.actions)
        self.prompts = self.where(Kind.PROMPT)

    def where(self, kind: Kind) -> list[int]:
        """The indexes of the events of one kind that may be quoted."""
        return [
            at
            for at, event in enumerate(self.events)
            if event.kind is kind and event.text and not event.text.isspace() and not event.detail.echo
        ]

    def pointer(self, event: Event) -> str:
        return event.ref.seen_from(self.session)

    def lead(self, event: Event, label: str = "") -> str:
        """What stands before a quote: where it is from, and whose it is."""
        return f"{self.pointer(event)} {label or event.who}:"

    def recency(self, at: int, half_life: float) -> float:
        """1 for the newest event, a half `half_life` events earlier, and ever more slowly towards 0."""
        return half_life / (half_life + len(self.events) - 1 - at)
