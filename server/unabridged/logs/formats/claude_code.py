"""Claude Code's transcripts."""

import re
from pathlib import Path
from typing import Any, ClassVar

from msgspec import field

from unabridged.events import Event, Kind, Link, Outcome
from unabridged.logs.dialogue import as_briefs, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.formats.claude_branches import Branches, key
from unabridged.logs.formats.claude_mode import ModeTracker
from unabridged.logs.formats.claude_queue import Queue, Queued, sent_here, withdrawal
from unabridged.logs.formats.claude_records import (
    BOOKKEEPING,
    Record,
    attached_text,
    complete_result,
    is_by_person,
    message_content,
    spill_file,
)
from unabridged.logs.prompts import amend, summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, content_text, mapping, string

_TITLES = ("summary", "ai-title", "custom-title")
_SILENT_SUBTYPES = ("compact_boundary", "microcompact_boundary", "turn_duration", "stop_hook_summary")
_CAVEATS = ("<local-command-caveat>", "Caveat: The messages below were generated")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SIDECHAIN_RECORDS = 64


class ClaudeCode(Reader):
    format: ClassVar[str] = "claude-code"
    shape: ClassVar[Any] = Record

    queue: Queue = field(default_factory=Queue)
    branches: Branches = field(default_factory=Branches)
    mode: ModeTracker = field(default_factory=ModeTracker)
    chains: dict[str, str] = field(default_factory=dict)  # The sidechain of each recent version 1 record.
    session: str = ""  # The id on the main thread's latest message.
    begun: bool = False  # The main thread has had a message.
    compacted: bool = False  # It has had a compaction since.
    named: bool = False  # The person chose the title.
    working: bool = False  # The agent is in the middle of a turn.
    answered: bool = True  # The agent has written since queued text was last taken.
    after_caveat: bool = False  # The command that comes next is one that the client ran itself.
    after_command: bool = False  # The client's text that comes next holds the instructions of a command.

    @staticmethod
    def recognises(record: Json) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        return isinstance(kind, str) and (
            "parentUuid" in record or "leafUuid" in record or kind in ("file-history-snapshot", "queue-operation")
        )

    def read(self, record: Record, out: Output) -> None:
        if record.type in BOOKKEEPING:
            return
        if record.type == "progress":
            if record.uuid and not record.is_sidechain:
                self.branches.add_stray(record.uuid, record.parent_uuid or None)
        elif record.type == "last-prompt":
            out.add(self._logged_rewind(string(record.leaf_uuid) or None) if record.rewound else [], record.timestamp)
        elif record.copy_of and self.compacted:
            # After a compaction, the turns that were kept are written again. Only a fork may lack the originals.
            self.branches.repeat(record.uuid or "", record.copy_of)
        else:
            self._read_events(record, out)

    def _read_events(self, record: Record, out: Output) -> None:
        if not self.thread.project:
            self._identify(record, out.path)
        self.thread.last_folder = record.cwd or self.thread.last_folder
        events = self._events(record, out)
        thread = self._sidechain(record, out) if record.is_sidechain else ""
        rewind, events = ([], as_briefs(events)) if thread else self._follow(record, events)
        if record.type != "queue-operation" and not (thread and self.begun):
            self._state_mode(record, events)
        if rewind:
            out.add(rewind, record.timestamp, f"{record.uuid}/rewind")
        out.add(events, record.timestamp, record.uuid or "", thread)
        for back, event in enumerate(events, -len(events)):
            if event.kind is Kind.RESULT:
                out.entries[back].spill = spill_file(event.text, out.path)

    def _identify(self, record: Record, path: Path) -> None:
        thread = self.thread
        thread.project = record.cwd or ""
        if record.session_id and not thread.native_id:
            thread.native_id = record.session_id
            # A resumed or forked log opens with records of the old session, and is named for the new.
            if path.stem != record.session_id and _UUID.fullmatch(path.stem) and not record.is_sidechain:
                thread.native_id, thread.link, thread.parent_id = path.stem, Link.FORK, record.session_id
        if (parent := string(mapping(record.forked_from).get("sessionId"))) and not record.is_sidechain:
            thread.link, thread.parent_id = Link.FORK, parent

    def _events(self, record: Record, out: Output) -> list[Event]:
        kind = record.type
        if kind == "assistant":
            return self._assistant(record)
        if kind == "user":
            return self._user(record)
        if kind == "system":
            return self._system(record)
        if kind == "attachment":
            return self._attachment(record)
        if kind == "queue-operation":
            return self._queue_operation(record)
        if kind == "permission-mode":
            self.mode.note_permissions(string(record.permission_mode))
            return self.mode.plan_notice()
        if kind not in _TITLES:
            out.skip(kind)
        elif record.custom_title or not self.named:
            self.named = bool(record.custom_title)
            self.thread.title = record.custom_title or record.ai_title or string(record.summary)
        return []

    def _assistant(self, record: Record) -> list[Event]:
        self.answered, self.after_command, self.after_caveat = True, False, False
        role = "system" if record.is_api_error_message else "assistant"
        events = self.dialogue.message(role, message_content(record))
        if not record.is_sidechain:
            goes_on = record.message is not None and record.message.stop_reason == "tool_use"
            self.working = goes_on or not events or events[-1].kind in (Kind.CALL, Kind.REASONING)
        return events

    def _user(self, record: Record) -> list[Event]:
        content = message_content(record)
        if record.is_compact_summary:
            return [summary(content_text(content))]
        by_person = not record.is_meta and is_by_person(record.origin) and record.row_source not in ("hook", "harness")
        events = self.dialogue.message("user" if by_person else "system", content)
        for event in events:
            if event.kind is Kind.RESULT:
                complete_result(event, record)
            elif event.kind is Kind.PROMPT:
                is_command = event.text.startswith("/") and "<command-name>" in content_text(content)
                if is_command and self.after_caveat and "<command-message>" not in content_text(content)[:20]:
                    event.kind = Kind.INJECTED
                self.after_command = is_command and event.kind is Kind.PROMPT
            elif record.is_meta and (self.after_command or record.skill_call) and not _is_notice(event):
                amend(event, instructs=True)
        self.after_caveat = bool(events) and events[-1].text.startswith(_CAVEATS)
        return events

    def _system(self, record: Record) -> list[Event]:
        if record.subtype == "compact_boundary" and not record.is_sidechain:
            self.compacted = self.begun
        elif record.subtype == "turn_duration":
            self.working = False
        if record.subtype in _SILENT_SUBTYPES:
            return []
        text = content_text(record.content)
        events = spoken(
            "user" if record.subtype == "local_command" and text.startswith("<command-") else "system", text
        )
        for event in events:
            event.kind = Kind.INJECTED
        queued = self.queue.deliver(events[0], mid_turn=False) if events and record.subtype == "local_command" else None
        return [*events, withdrawal(queued.node)] if queued and queued.is_prompt else events

    def _attachment(self, record: Record) -> list[Event]:
        attachment = record.attachment or {}
        if attachment.get("type") != "queued_command":
            return attached_text(attachment) + ([] if record.is_sidechain else self.mode.read_attachment(attachment))
        is_prompt = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
        role = "user" if is_prompt and is_by_person(attachment.get("origin")) else "system"
        events = self.dialogue.message(role, attachment.get("prompt"))
        events = [event for event in events if not self.queue.deliver(event, mid_turn=True)]
        for event in events:
            if event.kind is Kind.PROMPT:
                amend(event, mid_turn=True)
        return events

    def _queue_operation(self, record: Record) -> list[Event]:
        by_person = is_by_person(record.origin) and not content_text(record.content).startswith('{"task_id"')
        events = self.dialogue.message("user" if by_person else "system", record.content)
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

    def _follow(self, record: Record, events: list[Event]) -> tuple[list[Event], list[Event]]:
        """Place a record of the main thread in the tree. Give the events of the rewind that it shows, and its own."""
        is_message = record.type in ("user", "assistant")
        # Where two sessions write one file, each follows its own last record, and that is no rewind.
        may_turn_back = not is_message or not self.begun or (record.session_id or "") == self.session
        if is_message:
            self.begun, self.session = True, record.session_id or ""
        opens_turn, is_local = self._opens_turn(record, events), all(map(_is_local_command, events))
        rewind = self._rewind(record, events) if opens_turn and may_turn_back else []
        queued = None
        if record.type == "user":
            self._note_work(events)
            events, queued = self._undelivered(events)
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
        is_users = record.type == "user" and not record.is_meta and events[0].kind is not Kind.RESULT
        return is_users or record.subtype == "local_command"

    def _rewind(self, record: Record, events: list[Event]) -> list[Event]:
        parent = record.parent_uuid or None
        if (record.is_compact_summary or events[0].text == "/clear") and self.branches.is_at_start(parent):
            return []  # The context was emptied, which takes nothing back.
        return self.branches.rewind(record.uuid or "", parent, is_root=record.parent_uuid is None)

    def _note_work(self, events: list[Event]) -> None:
        for event in events:
            if event.kind is Kind.PROMPT or event.kind is Kind.RESULT:
                self.working = True
            elif event.detail.outcome is Outcome.INTERRUPTED and not event.detail.job:
                self.working = False

    def _undelivered(self, events: list[Event]) -> tuple[list[Event], Queued | None]:
        """The events that were not read when they were queued, and the queued item that the others deliver."""
        fresh, items = [], []
        for event in events:
            item = self.queue.deliver(event, mid_turn=not self.answered)
            if item is None or (event.kind is Kind.PROMPT and not item.is_prompt):
                fresh.append(event)
            elif item.is_prompt and event.kind is not Kind.PROMPT and event.text.startswith("/"):
                fresh += [event, withdrawal(item.node)]  # Only now is it known that the client runs it itself.
            elif item not in items:
                items.append(item)
        if not items:
            return fresh, None
        return fresh + [sent_here(item.node) for item in items[1:] if item.comes_late], items[0]

    def _open_turn(self, record: Record, events: list[Event], queued: Queued | None, is_rewound: bool) -> list[Event]:
        uuid, parent = record.uuid or "", record.parent_uuid or None
        if queued and (is_rewound or queued.comes_late):
            events = [sent_here(queued.node), *events]
        if is_rewound:
            self.mode.restate()
        if events:
            amend(events[0], node=key(uuid))
            self.branches.open_turn(uuid, parent, key(uuid))
        elif queued and not queued.is_overtaken:
            self.branches.open_turn(uuid, parent, queued.node)
        else:
            self.branches.add(uuid, parent)
        return events

    def _logged_rewind(self, leaf: str | None) -> list[Event]:
        """Newer versions log a rewind at once, with the last record that stays."""
        events = self.branches.rewind(f"{leaf} {self.branches.left}", leaf, is_root=True)
        if events:
            self.branches.stand_at(leaf)
            self.working = False
            self.mode.restate()
            self.mode.tell(events[-1])
        return events

    def _add_record(self, record: Record, events: list[Event]) -> None:
        uuid, parent = record.uuid or "", record.parent_uuid or None
        if record.subtype == "compact_boundary":
            self.branches.add_aside(uuid, _summarised_up_to(record))
        elif record.type == "assistant" or (events and events[0].kind is Kind.RESULT):
            self.branches.add(uuid, parent)
        else:
            self.branches.add_aside(uuid, parent, is_root=record.type == "user" and record.parent_uuid is None)

    def _state_mode(self, record: Record, events: list[Event]) -> None:
        if record.type in ("user", "assistant"):
            self.mode.note_place(record.cwd, None if record.git_branch is None else string(record.git_branch))
        if record.permission_mode and not record.is_sidechain:
            self.mode.note_permissions(string(record.permission_mode))
        for event in events:
            if event.kind is Kind.RESULT:
                self.mode.note_result(event)
            self.mode.tell(event)

    def _sidechain(self, record: Record, out: Output) -> str:
        """The key of a subagent's thread. Version 1 gives no agent id, only a chain of parents."""
        name = record.agent_id
        if not name:
            latest = next(reversed(self.chains.values()), "") if record.parent_uuid else ""
            name = self.chains.get(record.parent_uuid or "", latest) or record.uuid or "sidechain"
            self.chains[record.uuid or ""] = name
            if len(self.chains) > _SIDECHAIN_RECORDS:
                del self.chains[next(iter(self.chains))]
        parent = self.thread.native_id or str(out.path)
        out.threads[name] = Thread(self.format, parent, name, self.thread.project, link=Link.SUBAGENT, parent_id=parent)
        return name


def _is_local_command(event: Event) -> bool:
    return event.kind is Kind.INJECTED and event.text.startswith(("/", "<local-command-"))


def _is_notice(event: Event) -> bool:
    return event.detail.echo or event.text.startswith(("<system-reminder>", "<local-command-", "[Image", *_CAVEATS))


def _summarised_up_to(boundary: Record) -> str | None:
    """The record that a compaction follows. One that summarises a part names an earlier one, and takes nothing back."""
    about = mapping(boundary.compact_metadata)
    if "messagesSummarized" in about:
        return None
    return string(mapping(about.get("preservedSegment")).get("tailUuid") or boundary.logical_parent_uuid) or None
