"""A message list, with each part tied to its archived events."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from unabridged.events import Event, Kind, Ref, pair_calls
from unabridged.logs.message_parts import MessagePart, is_from_model, is_system, opaque_part, parts_of
from unabridged.logs.values import Json, objects
from unabridged.text.tokens import count_tokens

_IMAGE_TOKENS = 1500
_BINARY = re.compile(r'(?:;base64,|"(?:data|base64|file_data|result)": ")[A-Za-z0-9+/=]{1024,}')


class Slot(Struct, frozen=True, array_like=True):
    """What the archive knows of one message in a program's list."""

    hash: bytes
    tokens: int
    ref: Ref | None  # The events that it holds or stands for.
    parts: list[list[int]]  # The seqs of each of its parts. Those of our own markers and cards are empty.
    system: bool = False
    judged: bool = False  # An earlier prune has seen it.
    shortened: tuple[int, ...] = ()  # The seqs whose text is no longer the original.
    ours: bool = False  # A card, summary or marker.
    number: int = 0  # Counts the messages that a thread was sent. As text, it is the node of the message's events.


# Counts a message's tokens, given the seqs of its parts.
Measure = Callable[[Json, Slot], int]


class ListEntry(NamedTuple):
    message: Json
    slot: Slot


@dataclass(eq=False)
class PlacedPart:
    """One part of one message."""

    at: int
    index: int
    part: MessagePart
    events: list[Event]  # As archived. None for our own markers, and for reasoning that cannot be read.

    @property
    def ref(self) -> Ref:
        return Ref(self.events[0].session, self.events[0].seq, self.events[-1].seq)


class Conversation:
    def __init__(self, entries: Sequence[ListEntry], history: Sequence[Event], measure: Measure) -> None:
        self.entries, self.history, self.measure = entries, history, measure
        self.tokens = sum(entry.slot.tokens for entry in entries)

    @property
    def slots(self) -> list[Slot]:
        return [slot for _, slot in self.entries]

    def with_entries(self, entries: Sequence[ListEntry]) -> "Conversation":
        return Conversation(entries, self.history, self.measure)

    def entry(self, message: Json, slot: Slot) -> ListEntry:
        """For a message that we wrote or changed."""
        return ListEntry(message, replace(slot, hash=message_hash(message), tokens=self.measure(message, slot)))

    def own_entry(self, text: str, ref: Ref | None) -> ListEntry:
        """A card, summary or marker. Only the user's role is valid at any place in every API."""
        return self.entry({"role": "user", "content": text}, Slot(b"", 0, ref, [[]], ours=True))

    @cached_property
    def _events(self) -> dict[tuple[str, int], Event]:
        return {(event.session, event.seq): event for event in self.history}

    def stale_thinking(self, at: int) -> list[PlacedPart]:
        """The thinking that an earlier compaction took out of a message."""
        slot = self.entries[at].slot
        keys = [(slot.ref.session, seq) for seq in range(slot.ref.first, slot.ref.last + 1)] if slot.ref else []
        events = [self._events[key] for key in keys if key in self._events and not any(key[1] in p for p in slot.parts)]
        thoughts = [event for event in events if event.kind is Kind.REASONING and not slot.ours]
        return [PlacedPart(at, 0, MessagePart(Kind.REASONING), thoughts)] if thoughts else []

    @cached_property
    def items(self) -> list[PlacedPart]:
        events = self._events
        return [
            PlacedPart(
                at,
                index,
                part,
                [events[key] for seq in seqs if slot.ref and (key := (slot.ref.session, seq)) in events],
            )
            for at, (message, slot) in enumerate(self.entries)
            for index, (part, seqs) in enumerate(zip(parts_of(message), slot.parts, strict=True))
        ]

    @cached_property
    def items_at(self) -> dict[int, list[PlacedPart]]:
        return {at: list(items) for at, items in groupby(self.items, lambda item: item.at)}

    @cached_property
    def partners(self) -> dict[PlacedPart, PlacedPart]:
        """Each answered call's result, and each such result's call."""
        items = self.items
        steps = pair_calls(Event(item.part.kind, "", call_id=item.part.call_id, seq=n) for n, item in enumerate(items))
        pairs = [(items[step.call.seq], items[step.result.seq]) for step in steps if step.result]
        return dict(pairs) | {result: call for call, result in pairs}

    @cached_property
    def turns(self) -> list[list[PlacedPart]]:
        """What the model gave in one response each. OpenAI Responses spreads that over several items."""
        spoken = [is_from_model(message) for message, _ in self.entries]
        for at in self.held:
            spoken[at] |= self._follows_reasoning(at)
        return [list(items) for is_model, items in groupby(self.items, lambda item: spoken[item.at]) if is_model]

    @cached_property
    def turn_of(self) -> dict[PlacedPart, list[PlacedPart]]:
        return {item: [item] for item in self.items} | {item: turn for turn in self.turns for item in turn}

    @cached_property
    def boundaries(self) -> list[int]:
        """The places before which a message can be put, or the list cut, without parting what belongs together."""
        spans = [(turn[0].at, turn[-1].at) for turn in self.turns]
        spans += [(item.at, partner.at) for item, partner in self.partners.items()]
        if self.awaited is not None:
            spans.append((self.awaited, len(self.entries)))
        inside = {at for first, last in spans for at in range(first + 1, last + 1)}
        return [at for at in range(len(self.entries) + 1) if at not in inside]

    @cached_property
    def awaited(self) -> int | None:
        """Where the last turn starts, if the program has yet to add results for its calls."""
        prompt = max((item.at for item in self.items if item.part.kind is Kind.PROMPT), default=-1)
        for turn in self.turns:
            calls = [item for item in turn if item.part.kind is Kind.CALL and item not in self.partners]
            # An OpenAI program stays open over the turns in which it calls tools.
            is_program = any(self.entries[call.at].message.get("type") == "program" for call in calls)
            if calls and turn[-1].at > prompt and (is_program or turn is self.turns[-1]):
                return turn[0].at
        return None

    @cached_property
    def unseen(self) -> int:
        """The boundary from which all must stay: what came after the model last spoke, with the calls it answers."""
        at = self.turns[-1][-1].at + 1 if self.turns else self.lead
        while at < len(self.entries) and self.entries[at].slot.ours:
            at += 1
        return max(each for each in self.boundaries if each <= at)

    @cached_property
    def lead(self) -> int:
        """How many system messages open the list."""
        return next((at for at, entry in enumerate(self.entries) if not entry.slot.system), len(self.entries))

    @cached_property
    def held(self) -> set[int]:
        """The messages that only the API can read, each with any reasoning item that it needs."""
        opaque = {at for at, entry in enumerate(self.entries) if opaque_part(entry.message)}
        return opaque | {at - 1 for at in opaque if self._follows_reasoning(at)}

    @cached_property
    def lasting(self) -> set[int]:
        """What no card replaces: the held messages, and system messages but those that ran out or came again."""
        last_user = max((at for at, entry in enumerate(self.entries) if entry.message.get("role") == "user"), default=0)
        newest = {
            slot.hash or at: at
            for at, (message, slot) in enumerate(self.entries)
            if slot.system and not (at < last_user and _has_run_out(message))
        }
        return {*range(self.lead), *newest.values(), *self.held}

    @cached_property
    def orphans(self) -> list[PlacedPart]:
        """The results whose calls are not in the list."""
        return [item for item in self.items if item.part.kind is Kind.RESULT and item not in self.partners]

    def _follows_reasoning(self, at: int) -> bool:
        previous = self.entries[at - 1].message if at else {}
        return previous.get("type") == "reasoning" and self.entries[at].message.get("type") != "compaction"

    def replace_span(self, start: int, stop: int, text: str, sparing: Collection[int] = ()) -> "Conversation":
        """One message of ours in place of those between two boundaries, but for the lasting ones and `sparing`."""
        staying = [at for at in range(start, stop) if at in self.lasting or at in sparing]
        later = [at for at in staying if at >= self.lead and self.entries[at].slot.system]
        # An API ignores what stands before its own compaction, so ours comes after that.
        earlier = [self._opaque_entry(at) for at in staying if at not in later]
        ours = self.own_entry(text, self.covered(start, stop))
        following = [*(self.entries[at] for at in later), *self.entries[stop:]]
        return self.with_entries([*self.entries[:start], *earlier, ours, *following])

    def _opaque_entry(self, at: int) -> ListEntry:
        """The message, cut down to its opaque part if it has one."""
        message, slot = self.entries[at]
        part = opaque_part(message)
        return self.entries[at] if part is None or part == message else self.entry(part, replace(slot, parts=[[]]))

    def events_between(self, start: int, stop: int) -> list[Event]:
        """The archived events that these messages hold or stand for."""
        refs = [slot.ref for _, slot in self.entries[start:stop] if slot.ref and not slot.system]
        named = {(ref.session, seq) for ref in refs for seq in range(ref.first, ref.last + 1)}
        return [event for event in self.history if (event.session, event.seq) in named]

    def covered(self, start: int, stop: int) -> Ref | None:
        return newest_span(slot.ref for _, slot in self.entries[start:stop] if not slot.system)


def _has_run_out(system: Json) -> bool:
    """Whether Anthropic stops showing it once the user has spoken again. Its changes of tools would still count."""
    is_text = all(block.get("type") == "text" for block in objects(system.get("content")))
    return system.get("clear_at") == "next_user_message" and is_text


def newest_span(refs: Iterable[Ref | None]) -> Ref | None:
    """One range over the refs of the session that the last of them is in."""
    known = [ref for ref in refs if ref]
    own = [ref for ref in known if ref.session == known[-1].session]
    return Ref(own[0].session, min(ref.first for ref in own), max(ref.last for ref in own)) if own else None


def new_slot(message: Json, session: str, events: Sequence[tuple[Kind, int]], tokens: int) -> Slot:
    """The slot of a message that was archived as these events."""
    parts, kinds = parts_of(message), (Kind.REASONING, Kind.CALL, Kind.RESULT)
    waiting = {kind: [seq for each, seq in events if each is kind] for kind in kinds}
    seqs = []
    for part in parts:
        if len(parts) == 1:
            seqs.append([seq for _, seq in events])
        elif part.kind in (Kind.CALL, Kind.RESULT):
            seqs.append([waiting[part.kind].pop(0)] if waiting[part.kind] else [])
        else:
            seqs.append(waiting.get(part.kind, [seq for kind, seq in events if kind not in kinds]))
    ref = Ref(session, events[0][1], events[-1][1]) if events else None
    return Slot(message_hash(message), tokens, ref, seqs, is_system(message))


def json_tokens(message: Json, _: Slot | None = None) -> int:
    """The tokens of a message's JSON, which is a little more than an API counts. A file counts as an image does."""
    text, files = _BINARY.subn("", json.dumps(message, ensure_ascii=False))
    return count_tokens(text) + 1 + files * _IMAGE_TOKENS


def message_hash(message: Json) -> bytes:
    return hashlib.sha256(json.dumps(_essence(message), sort_keys=True).encode()).digest()[:16]


def _essence(value: Any, depth: int = 2) -> Any:
    """A message without what programs add and move from one request to the next."""
    if isinstance(value, list):
        items = [_essence(item, depth) for item in value]
        is_plain = len(items) == 1 and isinstance(items[0], dict) and items[0].keys() == {"type", "text"}
        return items[0]["text"] if is_plain else items
    if not isinstance(value, dict) or not depth:
        return value
    return {
        key: _essence(item, depth - 1) for key, item in value.items() if item is not None and key != "cache_control"
    }
