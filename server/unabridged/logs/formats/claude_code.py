"""Claude Code's transcripts."""

import re
import zlib
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct, field

from unabridged.events import Event, Kind, Link
from unabridged.logs.dialogue import as_briefs, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.prompts import injected, summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, content_text, first_string, mapping, render, string

_BOOKKEEPING = """progress file-history-snapshot file-history-delta last-prompt permission-mode mode pr-link tag
    agent-name agent-color agent-setting attribution-snapshot worktree-state content-replacement speculation-accept
    saved_hook_context task-summary"""
_SILENT = frozenset(_BOOKKEEPING.split())
_TITLES = ("summary", "ai-title", "custom-title")
_SILENT_SUBTYPES = ("compact_boundary", "microcompact_boundary", "turn_duration", "stop_hook_summary")
_SILENT_ATTACHMENTS = ("deferred_tools_delta", "skill_listing", "task_reminder", "todo_reminder")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPILL = re.compile(r"saved to:? .*[/\\]tool-results[/\\](\w[\w.-]{0,200}\.\w{1,8})(?:\.?\s|\.?$)")
_SPILL_OPENINGS = ("<persisted-output>", "Error: result (")
_REMEMBERED = 64


class Message(Struct, gc=False):
    content: Any = None


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    copy_of: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    timestamp: Any = None
    message: Message | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    origin: Any = None
    operation: str | None = None
    content: Any = None
    attachment: Json | None = None
    summary: Any = None
    ai_title: str | None = None
    custom_title: str | None = None


class Queue(Struct):
    """Text typed while the agent worked. It is read when queued: its delivery is not always logged."""

    waiting: list[int] = field(default_factory=list)  # Checksums.
    taken: list[int] = field(default_factory=list)  # Handed over in mid-turn.

    def add(self, events: list[Event]) -> None:
        self.waiting = [*self.waiting, *map(_checksum, events)][-_REMEMBERED:]

    def take(self) -> None:
        if self.waiting:
            self.taken = [*self.taken, self.waiting.pop(0)][-_REMEMBERED:]

    def delivers(self, event: Event, *, mid_turn: bool) -> bool:
        """Whether this event only delivers queued text. A person may well type the same words again later."""
        if event.kind is not Kind.PROMPT and event.kind is not Kind.INJECTED:
            return False
        checksum = _checksum(event)
        for queued in (self.taken, self.waiting) if mid_turn or event.kind is Kind.INJECTED else (self.waiting,):
            if checksum in queued:
                queued.remove(checksum)
                return True
        return False


class ClaudeCode(Reader):
    format: ClassVar[str] = "claude-code"
    shape: ClassVar[Any] = Record

    queue: Queue = field(default_factory=Queue)
    chains: dict[str, str] = field(default_factory=dict)  # The sidechain of each recent version 1 record.
    compacted: bool = False  # It has had a compaction, after other records.
    named: bool = False  # The person chose the title.
    answered: bool = True  # The agent has written since queued text was last taken.

    @staticmethod
    def recognises(record: Json) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        return isinstance(kind, str) and (
            "parentUuid" in record or "leafUuid" in record or kind in ("file-history-snapshot", "queue-operation")
        )

    def read(self, record: Record, out: Output) -> None:
        kind = record.type
        # After a compaction, the turns that were kept are written again. Only a fork may lack the originals.
        if kind in _SILENT or (record.copy_of and self.compacted):
            return
        if record.subtype == "compact_boundary":
            self.compacted = bool(self.thread.native_id)
        if not self.thread.project:
            self._identify(record, out.path)
        self.thread.last_folder = record.cwd or self.thread.last_folder
        if kind == "assistant":
            self.answered = True
            role = "system" if record.is_api_error_message else kind
            events = self.dialogue.message(role, _content(record))
        elif kind == "user":
            events = self._user(record)
        else:
            events = self._other(record, out)
        thread = self._sidechain(record, out) if record.is_sidechain else ""
        out.add(as_briefs(events) if thread else events, record.timestamp, record.uuid or "", thread)
        if kind == "user":
            for back, event in enumerate(events, -len(events)):
                if event.text.startswith(_SPILL_OPENINGS) and event.kind is Kind.RESULT:
                    out.entries[back].spill = _spill(event.text, out.path)

    def _identify(self, record: Record, path: Path) -> None:
        thread = self.thread
        thread.project = record.cwd or ""
        if record.session_id and not thread.native_id:
            thread.native_id = record.session_id
            # A resumed or forked log opens with records of the old session, and is named for the new.
            if path.stem != record.session_id and _UUID.fullmatch(path.stem) and not record.is_sidechain:
                thread.native_id, thread.link, thread.parent_id = path.stem, Link.FORK, record.session_id

    def _user(self, record: Record) -> list[Event]:
        if record.is_compact_summary:
            return [summary(content_text(_content(record)))]
        by_client = record.is_meta or (record.origin and mapping(record.origin).get("kind") != "human")
        events = self.dialogue.message("system" if by_client else "user", _content(record))
        if self.queue.waiting or self.queue.taken:
            return [event for event in events if not self.queue.delivers(event, mid_turn=not self.answered)]
        return events

    def _other(self, record: Record, out: Output) -> list[Event]:
        if record.type == "queue-operation":
            return self._queued(record)
        if record.type == "attachment":
            return self._attachment(record.attachment or {})
        if record.type == "system":
            if record.subtype in _SILENT_SUBTYPES:
                return []
            return spoken("user" if _is_command(record) else "system", content_text(record.content))
        if record.type not in _TITLES:
            out.skip(record.type)
        elif record.custom_title or not self.named:
            self.named = bool(record.custom_title)
            self.thread.title = record.custom_title or record.ai_title or string(record.summary)
        return []

    def _queued(self, record: Record) -> list[Event]:
        if record.operation == "remove":
            self.queue.take()
            self.answered = False
        if record.operation != "enqueue":
            return []
        text = content_text(record.content)
        events = self.dialogue.message("system" if text.startswith('{"task_id"') else "user", record.content)
        self.queue.add(events)
        return events

    def _attachment(self, attachment: Json) -> list[Event]:
        kind = attachment.get("type")
        if kind == "queued_command":
            typed = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
            events = self.dialogue.message("user" if typed else "system", attachment.get("prompt"))
            return [event for event in events if not self.queue.delivers(event, mid_turn=True)]
        if kind in _SILENT_ATTACHMENTS:
            return []
        content = attachment.get("content")
        if isinstance(content, dict):  # A file, or an image.
            content = mapping(content.get("file")).get("content") or content.get("content")
        text = content_text(content) or first_string(attachment, "snippet", "planContent")
        if kind == "invoked_skills":
            text = render(attachment.get("skills"))
        return [injected(f"{string(attachment.get('filename'))}\n{text}".lstrip("\n"))] if text.strip() else []

    def _sidechain(self, record: Record, out: Output) -> str:
        """The key of a subagent's thread. Version 1 gives no agent id, only a chain of parents."""
        key = record.agent_id
        if not key:
            latest = next(reversed(self.chains.values()), "") if record.parent_uuid else ""
            key = self.chains.get(record.parent_uuid or "", latest) or record.uuid or "sidechain"
            self.chains[record.uuid or ""] = key
            if len(self.chains) > _REMEMBERED:
                del self.chains[next(iter(self.chains))]
        parent = self.thread.native_id or str(out.path)
        out.threads[key] = Thread(self.format, parent, key, self.thread.project, link=Link.SUBAGENT, parent_id=parent)
        return key


def _content(record: Record) -> Any:
    if record.message is None:
        raise KeyError("message")
    return record.message.content


def _is_command(record: Record) -> bool:
    return record.subtype == "local_command" and string(record.content).startswith("<command-")


def _checksum(event: Event) -> int:
    return zlib.crc32(event.text.encode("utf-8", "surrogatepass"))


def _spill(stub: str, log: Path) -> str:
    """The side file that a stub names. Only its base name is trusted: a log must not point us elsewhere."""
    named = _SPILL.search(stub[:1000])
    if named is None:
        return ""
    subagents = next((folder for folder in log.parents[:3] if folder.name == "subagents"), None)
    session = subagents.parent if subagents else log.with_suffix("")
    return str(session / "tool-results" / named[1])
