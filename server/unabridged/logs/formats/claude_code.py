"""Claude Code's transcripts."""

import re
from pathlib import Path
from typing import Any, ClassVar

from msgspec import field

from unabridged.events import Event, Kind, Link
from unabridged.logs.dialogue import as_briefs, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.formats.claude_queue import withdrawal
from unabridged.logs.formats.claude_records import (
    BOOKKEEPING,
    Record,
    attached_text,
    complete_result,
    is_by_person,
    is_queued_command,
    message_content,
    spill_file,
)
from unabridged.logs.formats.claude_thread import MainThread
from unabridged.logs.prompts import amend, summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, content_text, mapping, string

_TITLES = ("summary", "ai-title", "custom-title")
_SILENT_SUBTYPES = ("compact_boundary", "microcompact_boundary", "turn_duration", "stop_hook_summary")
_CAVEATS = ("<local-command-caveat>", "Caveat: The messages below were generated")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SIDECHAIN_RECORDS = 64


class ClaudeCodeReader(Reader):
    format: ClassVar[str] = "claude-code"
    shape: ClassVar[Any] = Record

    main: MainThread = field(default_factory=MainThread)
    chains: dict[str, str] = field(default_factory=dict)  # The sidechain of each recent version 1 record.
    compacted: bool = False  # The main thread has had a compaction, after other messages.
    named: bool = False  # The person chose the title.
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
                self.main.branches.add_stray(record.uuid, record.parent_uuid or None)
        elif record.type == "last-prompt":
            out.add(self.main.rewind_to(string(record.leaf_uuid) or None) if record.rewound else [], record.timestamp)
        elif record.copy_of and self.compacted:
            # After a compaction, the turns that were kept are written again. Only a fork may lack the originals.
            self.main.branches.repeat(record.uuid or "", record.copy_of)
        else:
            self._read_events(record, out)

    def _read_events(self, record: Record, out: Output) -> None:
        if not self.thread.project:
            self._identify(record, out.path)
        self.thread.last_folder = record.cwd or self.thread.last_folder
        events = self._events(record, out)
        thread = self._sidechain(record, out) if record.is_sidechain else ""
        is_copy = self.main.branches.has_seen(record.uuid)  # The archive drops it, and with it any news of the mode.
        rewind, events = ([], as_briefs(events)) if thread else self.main.place(record, events)
        if record.type != "queue-operation" and not is_copy and not (thread and self.main.begun):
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
            by_person = is_by_person(record.origin) and not content_text(record.content).startswith('{"task_id"')
            return self.main.change_queue(
                record, self.dialogue.message("user" if by_person else "system", record.content)
            )
        if kind == "permission-mode":
            self.main.mode.note_permissions(string(record.permission_mode))
            return self.main.mode.plan_notice()
        if kind not in _TITLES:
            out.skip(kind)
        elif record.custom_title or not self.named:
            self.named = bool(record.custom_title)
            self.thread.title = record.custom_title or record.ai_title or string(record.summary)
        return []

    def _assistant(self, record: Record) -> list[Event]:
        self.after_command = self.after_caveat = False
        role = "system" if record.is_api_error_message else "assistant"
        return self.dialogue.message(role, message_content(record))

    def _user(self, record: Record) -> list[Event]:
        content = message_content(record)
        if record.is_compact_summary:
            return [summary(content_text(content))]
        by_person = not record.is_meta and is_by_person(record.origin) and record.row_source not in ("hook", "harness")
        events = self.dialogue.message("user" if by_person else "system", content)
        for event in events:
            if event.kind is Kind.RESULT:
                complete_result(event, record)
            elif event.kind is Kind.PROMPT and events[0].kind is Kind.RESULT and not events[0].detail.outcome:
                amend(event, mid_turn=True)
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
            self.compacted = self.main.begun
        if record.subtype in _SILENT_SUBTYPES:
            return []
        text = content_text(record.content)
        events = spoken(
            "user" if record.subtype == "local_command" and text.startswith("<command-") else "system", text
        )
        for event in events:
            event.kind = Kind.INJECTED
        queued = (
            self.main.queue.deliver(events[0], mid_turn=False) if events and record.subtype == "local_command" else None
        )
        return [*events, withdrawal(queued.node)] if queued and queued.is_prompt else events

    def _attachment(self, record: Record) -> list[Event]:
        attachment = record.attachment or {}
        if not is_queued_command(record):
            return attached_text(attachment) + (
                [] if record.is_sidechain else self.main.mode.read_attachment(attachment)
            )
        is_prompt = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
        role = "user" if is_prompt and is_by_person(attachment.get("origin")) else "system"
        events = self.dialogue.message(role, attachment.get("prompt"))
        for event in events:
            if event.kind is Kind.PROMPT:
                amend(event, mid_turn=True)
        return events

    def _state_mode(self, record: Record, events: list[Event]) -> None:
        if record.type in ("user", "assistant"):
            self.main.mode.note_place(record.cwd, None if record.git_branch is None else string(record.git_branch))
        if record.permission_mode and not record.is_sidechain:
            self.main.mode.note_permissions(string(record.permission_mode))
        for event in events:
            if event.kind is Kind.RESULT:
                self.main.mode.note_result(event)
            self.main.mode.tell(event)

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


def _is_notice(event: Event) -> bool:
    return event.detail.echo or event.text.startswith(("<system-reminder>", "<local-command-", "[Image", *_CAVEATS))
