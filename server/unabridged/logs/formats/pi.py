"""pi's session files, flat or as the trees of version 3. OpenClaw writes them too."""

from pathlib import PureWindowsPath
from typing import ClassVar

from msgspec import field

from unabridged.events import Event, Kind, Link, Outcome, Rewind
from unabridged.logs.dialogue import spoken
from unabridged.logs.formats import openclaw
from unabridged.logs.formats.marks import cleared, mark, went_back, with_exit_code
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.formats.tree import Tree
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader, RecordPositions
from unabridged.logs.values import Json, content_text, first_string, mapping, objects, string

_BOOKKEEPING = ("model_change", "thinking_level_change", "label", "custom", "usage", "leaf")
_REMEMBERED = 2000


class PiReader(Reader):
    format: ClassVar[str] = "pi"

    trail: RecordPositions = field(default_factory=RecordPositions)
    records: int = 0  # Before version 2, a compaction names a record by its index.
    mode: ModeNews = field(default_factory=ModeNews)
    tree: Tree = field(default_factory=Tree)
    results: list[str] = field(default_factory=list)  # The ids of the latest records that hold one.
    previous: str = ""  # The id of the record before.
    working: bool = False  # The model has called a tool, and has not yet ended its turn.

    @staticmethod
    def recognises(record: Json) -> bool:
        if record.get("type") == "session":
            return "cwd" in record and "timestamp" in record
        return record.get("type") == "message" and isinstance(record.get("message"), dict)

    def read(self, record: Json, out: Output) -> None:
        record_id = string(record.get("id")) if "parentId" in record else ""
        key = record_id or str(self.records)
        self.records += 1
        # After a jump to another branch, a prompt begins a turn.
        self.working &= not record_id or string(record["parentId"]) == self.previous
        self.previous = record_id
        events = self._events(record, out)
        if record_id:
            jump = self.tree.go_to(string(record["targetId" if record.get("type") == "leaf" else "parentId"]))
            out.add(jump, record.get("timestamp"))
            self.trail.events += len(jump)
            if mapping(record.get("message")).get("role") == "toolResult":
                self.results = [*self.results[-_REMEMBERED:], record_id]
            self.tree.grow(record_id, events)
        self.trail.add(key, len(events))
        out.add(self.mode.tell(events), record.get("timestamp"), record_id)

    def _events(self, record: Json, out: Output) -> list[Event]:
        kind = record.get("type")
        if kind == "message":
            return self._message(record["message"])
        if kind == "compaction":
            self.working = False  # pi stops the run first.
            kept = first_string(record, "firstKeptEntryId", "firstKeptEntryIndex")
            return [summary(string(record.get("summary")), self.trail.span("", kept))]
        if kind in ("branch_summary", "custom_message"):
            return spoken("system", content_text(record.get("summary") or record.get("content")))
        if kind == "reset":
            return [summary("")] if record.get("firstKeptEntryId") else [cleared()]
        if kind == "context_edit":
            return self._context_edit(string(record["targetId"]), record.get("replacement"))
        if kind == "session":
            self._identify(record)
            self.thread.client = openclaw.CLIENT if openclaw.is_its_log(out.path) else ""
        elif kind == "session_info":
            self.thread.title = string(record.get("name"))
        elif kind not in _BOOKKEEPING:
            out.skip(kind)
        return []

    def _context_edit(self, target: str, replacement: object) -> list[Event]:
        """An extension wrote any replacement, so it is nobody's words. A shortened result still happened."""
        text = content_text(mapping(replacement).get("content", replacement))
        if replacement is not None and target in self.results:
            return spoken("system", text)
        return [
            went_back(Rewind(withdraws=(target,)), "[a message is taken out of the context]"),
            *spoken("system", text),
        ]

    def _identify(self, header: Json) -> None:
        if self.thread.native_id:
            return
        self.thread.native_id, self.thread.project = string(header.get("id")), string(header.get("cwd"))
        self.mode.hear(folder=self.thread.project or None)
        if parent := first_string(header, "parentSession", "branchedFrom"):  # A path that ends in <time>_<id>.jsonl
            self.thread.link, self.thread.parent_id = Link.FORK, PureWindowsPath(parent).stem.rpartition("_")[2]

    def _message(self, message: Json) -> list[Event]:
        role = string(message.get("role"))
        if role == "toolResult":
            text, name = content_text(message.get("content")), string(message.get("toolName"))
            failed = bool(message.get("isError"))
            self.working = True  # pi hands over a prompt in mid-turn only after a result.
            result = self.dialogue.result(text, string(message.get("toolCallId")), failed=failed, name=name)
            if result.name == "bash" and message.get("isError") is False:  # Any other exit code is an error to pi.
                with_exit_code(result, result.detail.exit_code or 0)
            return [openclaw.with_process(result, mapping(message.get("details")))]
        if role == "bashExecution":
            return self._own_command(message)
        if role == "user":
            events = self._from_user(message)
            mark([event for event in events if event.kind is Kind.PROMPT], mid_turn=self.working)
            return events
        events = self.dialogue.message(role, message.get("content", message.get("summary")))
        events += spoken("system", string(message.get("errorMessage")))
        if role == "assistant":
            self.working = False
        if message.get("stopReason") in ("aborted", "error"):  # pi runs none of such a message's calls.
            mark([event for event in events if event.kind in (Kind.CALL, Kind.INJECTED)], outcome=Outcome.INTERRUPTED)
        return events

    def _from_user(self, message: Json) -> list[Event]:
        content, events = message.get("content"), []
        for block in objects(content) or [{"text": content_text(content)}]:
            text = string(block.get("text"))
            if text and (
                self.thread.client == openclaw.CLIENT or "provenance" in message or openclaw.has_envelope(text)
            ):
                events += openclaw.prompt_events(text, message)
            else:
                events += self.dialogue.message("user", [block])
        return events

    def _own_command(self, message: Json) -> list[Event]:
        """The person ran it: with `!`, or with `!!` to keep it from the model."""
        call = self.dialogue.call("bash", {"command": message.get("command")})
        result = with_exit_code(
            self.dialogue.result(string(message.get("output")), call.call_id), message.get("exitCode")
        )
        mark([call], by_person=True)
        if message.get("cancelled"):
            mark([result], outcome=Outcome.INTERRUPTED)
        return mark([call, result], private=bool(message.get("excludeFromContext")))
