"""Claude Code's queue: text that waits for the agent. It is read when queued, as its delivery is not always logged."""

from msgspec import Struct, field

from unabridged.events import Detail, Event, Kind, Rewind
from unabridged.logs.formats.claude_branches import key
from unabridged.logs.prompts import amend

_REMEMBERED = 64
_WITHDRAWN = "[a queued prompt was pulled back]"
_SENT = "[the queued prompt was sent here]"


class Queued(Struct, array_like=True, gc=False):
    texts: list[str]  # The keys of its events' texts that have not been delivered yet.
    node: str
    mid_turn: bool
    is_prompt: bool = False  # Otherwise it is a notice, or a command for the client.
    is_overtaken: bool = False  # Other events have come since.
    is_sent: bool = False  # It has left the queue.
    is_absorbed: bool = False  # It left it for the turn that was going on.

    @property
    def is_misplaced(self) -> bool:
        """It is a prompt that the model got later than it was typed, or in another turn."""
        return self.is_prompt and (self.is_overtaken or self.mid_turn != self.is_absorbed)

    def sent_here(self) -> Event:
        self.mid_turn, self.is_overtaken = self.is_absorbed, False
        return Event(Kind.INJECTED, _SENT, detail=Detail(sends=self.node, mid_turn=self.is_absorbed))


class Queue(Struct):
    items: list[Queued] = field(default_factory=list)
    count: int = 0

    def add(self, events: list[Event], stamp: object, *, mid_turn: bool) -> None:
        self.count += 1
        item = Queued([key(event.text) for event in events], key(f"{stamp} {self.count}"), mid_turn)
        item.is_prompt = any(event.kind is Kind.PROMPT for event in events)
        for event in events:
            amend(event, node=item.node, mid_turn=mid_turn and event.kind is Kind.PROMPT)
        self.items = [*self.items, item][-_REMEMBERED:]

    def overtake(self) -> None:
        for item in self.items:
            item.is_overtaken = True

    def send(self, named: list[Event], *, mid_turn: bool) -> list[Event]:
        """One item leaves the queue: the one that the record names, or else the oldest, with prompts first."""
        item = min(self._waiting(named), key=lambda each: not each.is_prompt, default=None)
        if item is None:
            return []
        item.is_sent, item.is_absorbed = True, mid_turn
        if not item.texts:
            self.items.remove(item)
        return [item.sent_here()] if mid_turn and item.is_misplaced else []

    def withdraw(self, named: list[Event]) -> list[Event]:
        """The person pulls queued prompts back into the editor."""
        items = [item for item in self._waiting(named) if item.is_prompt]
        self.items = [item for item in self.items if item not in items]
        return [withdrawal(*(item.node for item in items))] if items else []

    def deliver(self, event: Event, *, mid_turn: bool) -> Queued | None:
        """The item whose text this event only repeats. A person may well type the same words again later."""
        if event.kind is not Kind.PROMPT and event.kind is not Kind.INJECTED:
            return None
        text, may_be_absorbed = key(event.text), mid_turn or event.kind is Kind.INJECTED
        found = [item for item in self.items if text in item.texts and (may_be_absorbed or not item.is_absorbed)]
        if not found:
            return None
        item = found[0]
        item.texts.remove(text)
        item.is_sent = True
        if not item.texts:
            self.items.remove(item)
        return item

    def _waiting(self, named: list[Event]) -> list[Queued]:
        waiting = [item for item in self.items if not item.is_sent]
        texts = {key(event.text) for event in named}
        return [item for item in waiting if texts.intersection(item.texts)] or waiting


def withdrawal(*nodes: str) -> Event:
    return Event(Kind.INJECTED, _WITHDRAWN, detail=Detail(rewind=Rewind(withdraws=nodes)))
