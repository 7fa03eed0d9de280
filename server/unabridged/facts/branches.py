"""Which events are the conversation, and which the person took back."""

from collections.abc import Sequence

from msgspec.structs import replace

from unabridged.events import Event, History, Kind, Rewind

_START = -1


def split_branches(events: Sequence[Event]) -> tuple[list[Event], list[Event]]:
    """The live events, and those taken back. It reads no text. A rewind to an unknown node takes nothing back."""
    if any(event.detail.sends for event in events):
        events = _as_sent(events)
    if not any(event.detail.rewind for event in events):
        return list(events), []
    tree = _EventTree(events)
    for at, event in enumerate(events):
        tree.grow(at, event)
    path = tree.path(len(events) - 1)
    withdrawn = {node for event in events if event.detail.rewind for node in event.detail.rewind.withdraws}
    live = {at for at in path if events[at].detail.node not in withdrawn}
    return [e for at, e in enumerate(events) if at in live], [e for at, e in enumerate(events) if at not in live]


def _as_sent(events: Sequence[Event]) -> list[Event]:
    """Move each queued prompt from where it was typed to where the model got it."""
    sent = {event.detail.sends: at for at, event in enumerate(events) if event.detail.sends}
    held: dict[str, list[Event]] = {}
    ordered: list[Event] = []
    for at, event in enumerate(events):
        detail = event.detail
        if at < sent.get(detail.node, 0):
            held.setdefault(detail.node, []).append(event)
            continue
        ordered.append(event)
        for prompt in held.pop(detail.sends, ()) if sent.get(detail.sends) == at else ():
            as_sent = replace(prompt.detail, mid_turn=detail.mid_turn and prompt.kind is Kind.PROMPT)
            ordered.append(replace(prompt, detail=as_sent, beside=event.place))
    return ordered


class _EventTree:
    """The events by index, each hanging from the one that it follows."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        self.parents: list[int] = []
        self.firsts: dict[str, int] = {}  # Of each node's events.
        self.lasts: dict[str, int] = {}

    def grow(self, at: int, event: Event) -> None:
        rewind, node = event.detail.rewind, event.detail.node
        self.parents.append(self._turned_back(rewind, at - 1) if rewind else at - 1)
        if node:
            self.firsts.setdefault(node, at)
            self.lasts[node] = at
        elif event.kind is Kind.NOTE:  # No log holds it, so it stays or goes with the node that it follows.
            self.lasts.update({node: at for node, last in self.lasts.items() if last == at - 1})

    def path(self, at: int) -> list[int]:
        """From an event back to the first."""
        path = []
        while at != _START:
            path.append(at)
            at = self.parents[at]
        return path

    def _turned_back(self, rewind: Rewind, newest: int) -> int:
        if rewind.before in self.firsts:
            return self.parents[self.firsts[rewind.before]]
        if rewind.turns > 0:
            prompts = [at for at in self.path(newest) if self.events[at].kind is Kind.PROMPT][: rewind.turns]
            return self.parents[prompts[-1]] if prompts else newest
        return self.lasts.get(rewind.after, newest)


def history_until(history: History, place: int) -> History:
    """The history up to a place in its own session. What has since been taken back stays so."""

    def is_kept(event: Event) -> bool:
        return event.place <= place or event.session != history.session

    events = list(filter(is_kept, history.events))
    cut = next((event.time for event in history.events if not is_kept(event) and event.time), None)
    subagents = {call: _before(child, cut) for call, child in history.subagents.items()} if cut else history.subagents
    return replace(history, events=events, taken_back=list(filter(is_kept, history.taken_back)), subagents=subagents)


def _before(subagent: History, time: float) -> History:
    events = [event for event in subagent.events if (event.time or 0) <= time]
    subagents = {call: _before(child, time) for call, child in subagent.subagents.items()}
    return replace(subagent, events=events, subagents=subagents)
