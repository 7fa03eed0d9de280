"""Placing each record of Claude Code's main thread: on which branch, and in which turn."""

from msgspec import Struct, field

from unabridged.events import Event, Kind, Outcome
from unabridged.logs.formats.claude_branches import Branches, key
from unabridged.logs.formats.claude_mode import ModeTracker
from unabridged.logs.formats.claude_queue import Queue, Queued, withdrawal
from unabridged.logs.formats.claude_records import Record, is_queued_command
from unabridged.logs.prompts import amend
from unabridged.logs.values import mapping, string

_DELIVERIES = 300  # How many of the latest are known again.


class MainThread(Struct):
    queue: Queue = field(default_factory=Queue)
    branches: Branches = field(default_factory=Branches)
    mode: ModeTracker = field(default_factory=ModeTracker)
    session: str = ""  # The id on its latest message.
    begun: bool = False  # It has had a message.
    working: bool = False  # The agent is in the middle of a turn.
    answered: bool = True  # The agent has written since queued text was last taken.
    deliveries: list[str] = field(default_factory=list)  # Marks of the records that delivered queued prompts.

    def change_queue(self, record: Record, events: list[Event]) -> list[Event]:
        """The events of a `queue-operation`, given those of the text that it names."""
        if record.operation == "enqueue":
            self.queue.add(events, record.timestamp, mid_turn=self.working)
            return events
        if record.operation in ("popAll", "popOne"):
            return self.queue.withdraw(events)
        if record.operation == "remove":
            self.answered = False
        if record.operation in ("remove", "dequeue"):
            return self.queue.send(events, mid_turn=record.operation == "remove")
        return []

    def place(self, record: Record, events: list[Event]) -> tuple[list[Event], list[Event]]:
        """Place a record in the tree. Give the events of the rewind that it shows, and its own."""
        # A client may write its history again. The archive knows a copy by its uuid, but a queued prompt has none.
        mark = _prompt_mark(record, events)
        if mark in self.deliveries:
            self.branches.repeat(record.uuid or "", record.uuid or "")
            return [], []
        is_message = record.type in ("user", "assistant")
        # Where two sessions write one file, each follows its own last record, and that is no rewind.
        may_turn_back = not is_message or not self.begun or (record.session_id or "") == self.session
        if is_message:
            self.begun, self.session = True, record.session_id or ""
        opens_turn, is_local = self._opens_turn(record, events), all(map(_is_local_command, events))
        rewind = self._rewind(record, events) if opens_turn and may_turn_back else []
        if rewind:
            self.mode.restate(rewind[-1])
        self._note_work(record, events)
        queued = None
        if record.type == "user" or is_queued_command(record):
            events, queued = self._undelivered(events, is_absorbed=record.type != "user")
        if queued and mark:
            self.deliveries = [*self.deliveries, mark][-_DELIVERIES:]
        # A command for the client is no turn: some programs run theirs on a side branch all the time.
        if rewind or (opens_turn and not is_local):
            events = self._open_turn(record, events, queued, bool(rewind))
        elif record.uuid:
            self._add_record(record, events)
        if events and is_message:
            self.queue.overtake()
        return rewind, events

    def _opens_turn(self, record: Record, events: list[Event]) -> bool:
        """Whether this may be the first message after a rewind: a prompt, command, notice or summary."""
        if not events or not record.uuid:
            return False
        if record.type == "assistant":
            return self.branches.is_on_left_branch(record.parent_uuid or None)
        if is_queued_command(record):
            return any(event.kind is Kind.PROMPT for event in events)
        is_users = record.type == "user" and not record.is_meta and events[0].kind is not Kind.RESULT
        return is_users or record.subtype == "local_command"

    def _rewind(self, record: Record, events: list[Event]) -> list[Event]:
        parent = record.parent_uuid or None
        if (record.is_compact_summary or events[0].text == "/clear") and self.branches.is_at_start(parent):
            return []  # The context was emptied, which takes nothing back.
        return self.branches.rewind(record.uuid or "", parent, is_root=record.parent_uuid is None)

    def _note_work(self, record: Record, events: list[Event]) -> None:
        if record.type == "assistant":
            goes_on = record.message is not None and record.message.stop_reason == "tool_use"
            self.answered = True
            self.working = goes_on or not events or events[-1].kind in (Kind.CALL, Kind.REASONING)
        elif record.subtype == "turn_duration":
            self.working = False
        for event in events if record.type == "user" else ():
            if event.kind is Kind.PROMPT or event.kind is Kind.RESULT:
                self.working = True
            elif event.detail.outcome is Outcome.INTERRUPTED and not event.detail.job:
                self.working = False

    def _undelivered(self, events: list[Event], *, is_absorbed: bool) -> tuple[list[Event], Queued | None]:
        """The events that were not read when they were queued, and the queued item that the others deliver."""
        fresh, items = [], []
        for event in events:
            item = self.queue.deliver(event, mid_turn=is_absorbed or not self.answered)
            if item is None or (event.kind is Kind.PROMPT and not item.is_prompt):
                fresh.append(event)
            elif item.is_prompt and event.kind is not Kind.PROMPT and event.text.startswith("/"):
                fresh += [event, withdrawal(item.node)]  # Only now is it known that the client runs it itself.
            elif item not in items:
                item.is_absorbed = item.is_absorbed or is_absorbed
                items.append(item)
        if not items:
            return fresh, None
        return fresh + [item.sent_here() for item in items[1:] if item.is_misplaced], items[0]

    def _open_turn(self, record: Record, events: list[Event], queued: Queued | None, is_rewound: bool) -> list[Event]:
        uuid, parent = record.uuid or "", record.parent_uuid or None
        if queued and (is_rewound or queued.is_misplaced):
            events = [queued.sent_here(), *events]
        if events:
            amend(events[0], node=key(uuid))
            self.branches.open_turn(uuid, parent, key(uuid))
        elif queued and not queued.is_overtaken:
            self.branches.open_turn(uuid, parent, queued.node)
        else:
            self.branches.add(uuid, parent)
        return events

    def rewind_to(self, leaf: str | None) -> list[Event]:
        """Newer versions log a rewind at once, with the last record that stays."""
        events = self.branches.rewind(f"{leaf} {self.branches.left}", leaf, is_root=True)
        if events:
            self.branches.stand_at(leaf)
            self.working = False
            self.mode.restate(events[-1])
        return events

    def _add_record(self, record: Record, events: list[Event]) -> None:
        uuid, parent = record.uuid or "", record.parent_uuid or None
        if record.subtype == "compact_boundary":
            if not self.begun:
                self.mode.inherit()
            self.branches.add_aside(uuid, _summarised_up_to(record))
        elif record.type == "assistant" or (events and events[0].kind is Kind.RESULT):
            self.branches.add(uuid, parent)
        else:
            self.branches.add_aside(uuid, parent, is_root=record.type == "user" and record.parent_uuid is None)


def _prompt_mark(record: Record, events: list[Event]) -> str:
    """The same for every copy of a record that holds a prompt. Empty for any other."""
    prompts = [event.text for event in events if event.kind is Kind.PROMPT]
    return key(record.uuid) + key(prompts[0]) if record.uuid and prompts else ""


def _is_local_command(event: Event) -> bool:
    return event.kind is Kind.INJECTED and event.text.startswith(("/", "<local-command-"))


def _summarised_up_to(boundary: Record) -> str | None:
    """The record that a compaction follows. One that summarises a part names an earlier one, and takes nothing back."""
    about = mapping(boundary.compact_metadata)
    if "messagesSummarized" in about:
        return None
    return string(mapping(about.get("preservedSegment")).get("tailUuid") or boundary.logical_parent_uuid) or None
