"""pi's session files, flat or as the trees of version 3."""

from pathlib import PureWindowsPath
from typing import ClassVar

from msgspec import field

from unabridged.events import Event, Link
from unabridged.logs.dialogue import spoken
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader, Trail
from unabridged.logs.values import Json, content_text, first_string, string

_BOOKKEEPING = ("model_change", "thinking_level_change", "label", "custom")


class Pi(Reader):
    format: ClassVar[str] = "pi"

    trail: Trail = field(default_factory=Trail)
    records: int = 0  # Before version 2, a compaction names a record by its index.
    leaf: str = ""

    @staticmethod
    def recognises(record: Json) -> bool:
        if record.get("type") == "session":
            return "cwd" in record and "timestamp" in record
        return record.get("type") == "message" and isinstance(record.get("message"), dict)

    def read(self, record: Json, out: Output) -> None:
        record_id = string(record.get("id")) if "parentId" in record else ""
        key = record_id or str(self.records)
        self.records += 1
        events = self._events(record, out)
        if record_id and self.leaf and string(record["parentId"]) != self.leaf:
            out.add(spoken("system", "[the conversation goes back to an earlier point]"), record.get("timestamp"))
            self.trail.events += 1
        self.leaf = record_id
        self.trail.add(key, len(events))
        out.add(events, record.get("timestamp"), record_id)

    def _events(self, record: Json, out: Output) -> list[Event]:
        kind = record.get("type")
        if kind == "message":
            return self._message(record["message"])
        if kind == "compaction":
            kept = first_string(record, "firstKeptEntryId", "firstKeptEntryIndex")
            return [summary(string(record.get("summary")), self.trail.span("", kept))]
        if kind in ("branch_summary", "custom_message"):
            return spoken("system", content_text(record.get("summary") or record.get("content")))
        if kind == "session":
            self._identify(record)
        elif kind == "session_info":
            self.thread.title = string(record.get("name"))
        elif kind not in _BOOKKEEPING:
            out.skip(kind)
        return []

    def _identify(self, header: Json) -> None:
        if self.thread.native_id:
            return
        self.thread.native_id, self.thread.project = string(header.get("id")), string(header.get("cwd"))
        if parent := first_string(header, "parentSession", "branchedFrom"):  # A path that ends in <time>_<id>.jsonl
            self.thread.link, self.thread.parent_id = Link.FORK, PureWindowsPath(parent).stem.rpartition("_")[2]

    def _message(self, message: Json) -> list[Event]:
        role = string(message.get("role"))
        if role == "toolResult":
            text, name = content_text(message.get("content")), string(message.get("toolName"))
            failed = bool(message.get("isError"))
            return [self.dialogue.result(text, string(message.get("toolCallId")), failed=failed, name=name)]
        if role == "bashExecution":  # The person ran it, with `!`.
            call = self.dialogue.call("bash", {"command": message.get("command")})
            failed = bool(message.get("exitCode") or message.get("cancelled"))
            return [call, self.dialogue.result(string(message.get("output")), call.call_id, failed=failed)]
        events = self.dialogue.message(role, message.get("content", message.get("summary")))
        return events + spoken("system", string(message.get("errorMessage")))
