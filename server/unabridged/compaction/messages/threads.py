"""A thread: one history, of which a program sends a list at each step.

The list may be the whole history, a window on it, or our last reply with more after it. Messages are known by their
hashes. Where a list turns off from the history, the rest of the history was taken back.
"""

import json
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from unabridged.compaction.messages.conversation import Conversation, ListEntry, Slot
from unabridged.events import Kind
from unabridged.logs.message_parts import is_from_model, is_system, parts_of
from unabridged.logs.notes import ThreadPosition
from unabridged.logs.values import Json


class Prefix(Struct, frozen=True):
    """What the last compaction gave, without the system messages that open or close a list."""

    slots: list[Slot] = []
    written: dict[bytes, str] = {}  # The JSON of the messages that we wrote or changed, by hash.
    gone: frozenset[int] = frozenset()  # The numbers of the messages that it replaced.

    @property
    def numbers(self) -> frozenset[int]:
        return self.gone | {slot.number for slot in self.slots if not slot.ours}


class ThreadState(Struct, frozen=True):
    live: list[Slot] = []  # Every message that was not taken back, system messages aside.
    systems: list[Slot] = []  # Of the last list.
    prompts: frozenset[int] = frozenset()  # The numbers of the live messages that are the user's.
    count: int = 0  # The highest number.
    head: int = 0  # The last list held `live` up to here, skipped some,
    window: int = 0  # and held all from here on.
    prefix: Prefix = Prefix()

    @property
    def slots(self) -> list[Slot]:
        return [*self.live, *self.systems]


class Lists(Struct, frozen=True, array_like=True):
    """What the archive keeps of a session's lists, to know their messages when they come again."""

    sent: list[Slot] = []  # The last list of a session that is no thread,
    returned: list[Slot] = []  # and what it was compacted to.
    thread: ThreadState | None = None

    def with_prefix(self, prefix: Prefix) -> "Lists":
        """Unless a message that it holds or tells of has since been taken back."""
        if self.thread and prefix.numbers <= {slot.number for slot in self.thread.slots}:
            return replace(self, thread=replace(self.thread, prefix=prefix))
        return self


class Alignment(NamedTuple):
    """A list laid beside its thread. The keys are places in the list."""

    known: dict[int, Slot]
    fresh: dict[int, ThreadPosition]
    taken_back: frozenset[int]  # Numbers.


class _SharedMessages(NamedTuple):
    """Messages that follow each other in both the history and the list."""

    live: int
    sent: int
    size: int


def align(state: ThreadState, messages: Sequence[Json], hashes: Sequence[bytes]) -> Alignment:
    places = [at for at, message in enumerate(messages) if not is_system(message)]
    ours, start = _from_our_reply(state, [hashes[at] for at in places])
    systems = {slot.hash: slot for slot in state.systems}
    known = {at: systems[each] for at, each in enumerate(hashes) if each in systems}
    known |= dict(zip(places, ours, strict=False))
    places = places[len(ours) :]
    runs = _runs(state, start, [messages[at] for at in places], [hashes[at] for at in places])
    known |= {places[run.sent + n]: state.live[run.live + n] for run in runs for n in range(run.size)}
    inserted, taken_back = set(), set()
    for first, second in pairwise(runs):
        old, new = state.live[first.live + first.size : second.live], places[first.sent + first.size : second.sent]
        if len(old) == len(new) == 1 and old[0].number in state.prompts and _is_prompt(messages[new[0]]):
            taken_back.add(old[0].number)  # The prompt was edited where it stood.
        else:
            inserted.update(new)
    end = runs[-1].live + runs[-1].size
    # A list that only stops short may be an old one that comes late. It takes nothing back until it goes on.
    if runs[-1].sent + runs[-1].size < len(places) and not _has_moved_on(state, end):
        taken_back.update(slot.number for slot in state.live[end:])
    fresh = [at for at in range(len(messages)) if at not in known]
    numbered = {
        at: ThreadPosition(state.count + n, sorted(taken_back) if n == 1 else (), at in inserted)
        for n, at in enumerate(fresh, 1)
    }
    return Alignment(known, numbered, frozenset(taken_back))


def _from_our_reply(state: ThreadState, hashes: Sequence[bytes]) -> tuple[list[Slot], int]:
    """The slots of the list's start, if that is our last reply's, and where the history goes on after them."""
    returned = [slot for slot in state.prefix.slots if not slot.system]
    size = _shared(returned, hashes)
    if not any(slot.hash in state.prefix.written for slot in returned[:size]):
        return [], 0
    places = {slot.number: at for at, slot in enumerate(state.live)}
    end = 1 + max((places[number] for number in state.prefix.numbers if number in places), default=-1)
    return returned[:size], next((places[slot.number] for slot in returned[size:] if not slot.ours), end)


def _runs(state: ThreadState, start: int, messages: Sequence[Json], hashes: Sequence[bytes]) -> list[_SharedMessages]:
    """In order. The first is what the list shares with the history from `start` on, and may be empty."""
    live, shared = [slot.hash for slot in state.live], _shared(state.live[start:], hashes)

    def find(in_live: range, in_list: range) -> list[_SharedMessages]:
        pieces = live[in_live.start : in_live.stop], hashes[in_list.start : in_list.stop]
        blocks = SequenceMatcher(None, *pieces, autojunk=False).get_matching_blocks()
        runs = [_SharedMessages(in_live.start + a, in_list.start + b, size) for a, b, size in blocks if size]
        return [
            run
            for run in runs
            if _is_telling(messages[run.sent : run.sent + run.size])
            or (run.sent == shared and run.live + run.size == len(live))
        ]

    # Steps can repeat, so the part that the last list held is tried first.
    newest = find(range(max(start + shared, state.window), len(live)), range(shared, len(hashes)))
    limit = newest[0] if newest else _SharedMessages(len(live), len(hashes), 0)
    return [
        _SharedMessages(start, 0, shared),
        *find(range(start + shared, limit.live), range(shared, limit.sent)),
        *newest,
    ]


def _shared(slots: Sequence[Slot], hashes: Sequence[bytes]) -> int:
    return len(list(takewhile(lambda pair: pair[0].hash == pair[1], zip(slots, hashes, strict=False))))


def _is_telling(messages: Sequence[Json]) -> bool:
    """A lone "ok", or a reminder that is sent at every step, says nothing of where a list stands."""
    if len(messages) > 1:
        return any(map(is_from_model, messages))
    return any(part.kind is Kind.CALL for part in parts_of(messages[0]))


def _is_prompt(message: Json) -> bool:
    return all(part.kind is Kind.PROMPT for part in parts_of(message))


def _has_moved_on(state: ThreadState, end: int) -> bool:
    """Whether a list that leaves the history at `end` is a window that slid past it, rather than a retry."""
    if not end:
        return any(slot.number not in state.prompts for slot in state.live)
    return end <= state.head < state.window


def advance(state: ThreadState, alignment: Alignment, entries: Sequence[ListEntry]) -> ThreadState:
    """The thread once the list's fresh messages are archived."""
    fresh, taken_back = alignment.fresh, alignment.taken_back
    sent = [(at, slot) for at, (_, slot) in enumerate(entries) if not slot.system and not slot.ours]
    before: dict[int, list[Slot]] = {}
    waiting: list[Slot] = []
    for at, slot in sent:
        if at in fresh:
            waiting.append(slot)
        elif waiting:
            before[slot.number], waiting = waiting, []
    staying = (slot for slot in state.live if slot.number not in taken_back)
    live = [each for slot in staying for each in (*before.get(slot.number, ()), slot)] + waiting
    places = {slot.number: at for at, slot in enumerate(live)}
    held = [-1, *(places[slot.number] for _, slot in sent)]
    gaps = [(last + 1, following) for last, following in pairwise(held) if following > last + 1] or [(0, 0)]
    prompts = {place.number for at, place in fresh.items() if not place.inserted and _is_prompt(entries[at].message)}
    prefix = replace(state.prefix, slots=[slot for slot in state.prefix.slots if slot.number not in taken_back])
    return ThreadState(
        live=live,
        systems=[slot for _, slot in entries if slot.system],
        prompts=(state.prompts | prompts) - taken_back,
        count=state.count + len(fresh),
        head=gaps[0][0],
        window=gaps[-1][1],
        prefix=Prefix() if prefix.gone & taken_back else prefix,
    )


def prefix_of(state: ThreadState, sent: Conversation, result: Conversation) -> Prefix:
    """What to remember of a compaction."""
    closing = len(list(takewhile(lambda entry: entry.slot.system, reversed(sent.entries))))
    kept = result.entries[sent.lead : len(result.entries) - closing]
    originals = {slot.hash for slot in state.slots}
    numbers = {slot.number for _, slot in sent.entries[sent.lead : len(sent.entries) - closing]}
    end = max((at + 1 for at, slot in enumerate(state.live) if slot.number in numbers), default=0)
    numbers |= {slot.number for slot in state.live[:end]}
    return Prefix(
        [slot for _, slot in kept],
        {slot.hash: json.dumps(message) for message, slot in kept if slot.ours or slot.hash not in originals},
        frozenset(numbers - {0} - {slot.number for _, slot in kept}),
    )


def with_prefix(state: ThreadState, sent: Conversation, trigger: int) -> Conversation:
    """The list with the last compaction applied to it again, if it still begins with what that replaced."""
    prefix, numbers, entries = state.prefix, state.prefix.numbers, sent.entries
    stop = max(
        (at + 1 for at, (_, slot) in enumerate(entries) if slot.number in numbers and not slot.system), default=0
    )
    old = {slot.number: message for message, slot in entries[sent.lead : stop]}
    if not old or not old.keys() <= numbers or any(slot.hash in prefix.written for _, slot in entries):
        return sent
    later = takewhile(lambda slot: slot.number not in old, reversed(state.live))
    ends_unseen = sent.unseen < len(entries) and entries[-1].slot.number in prefix.gone
    if ends_unseen or any(slot.number in prefix.gone for slot in later):
        return sent  # The list was cut back into what the card tells of.
    thought = next((item.at for item in sent.items if item.part.bound and item.at >= stop), None)
    if thought is not None and sum(slot.tokens for _, slot in entries[:thought]) <= trigger:
        return sent  # A retry made the list small enough to go whole, and that thinking is bound to the whole.
    kept = [
        ListEntry(json.loads(prefix.written[slot.hash]) if slot.hash in prefix.written else old[slot.number], slot)
        for slot in prefix.slots
        if slot.ours or slot.number in old
    ]
    return sent.with_entries([*entries[: sent.lead], *kept, *entries[stop:]])
