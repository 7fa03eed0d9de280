"""DeepSeek Harness's session logs, versions 0 to 4."""

from typing import ClassVar

from msgspec import field

from unabridged.events import Event, Link
from unabridged.logs.dialogue import as_briefs, spoken
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader, RecordPositions
from unabridged.logs.values import Json, content_text, first_string, mapping, objects, string

# Streamed pieces, and the bookkeeping around the messages that the model sees.
_SILENT = (
    *("agent/", "turn/", "step/", "request/", "assistant/", "tool/", "compaction/", "approval/", "permission/"),
    *("sandbox/", "bash/", "command/", "job/", "todo/", "session/", "llm/", "hook/", "plan/"),
)


class DeepSeekHarnessReader(Reader):
    format: ClassVar[str] = "dsh"

    trail: RecordPositions = field(default_factory=RecordPositions)
    mode: ModeNews = field(default_factory=ModeNews)
    seq: int = 0  # Snapshots leave it out, so it is also counted.
    summarised: bool = False  # The next replacing message repeats a summary.

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session" and "createdAt" in record

    def read(self, record: Json, out: Output) -> None:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        if kind == "session":
            self._identify(record)
            return
        seq = int(first_string(record, "seq", "seq0") or self.seq)
        self.seq = seq + (len(data.get("texts") or data.get("args") or "1") if kind.endswith("-chunks") else 1)
        if events := self._events(kind, data, isinstance(record.get("surfaceOp"), dict), out):
            self.trail.add(str(seq), len(events))
            self.mode.tell(events)
            out.add(as_briefs(events) if self.thread.link is Link.SUBAGENT else events, record.get("time"))

    def _identify(self, header: Json) -> None:
        self.thread.native_id, self.thread.project = string(header.get("id")), string(header.get("cwd"))
        self.mode.hear(folder=self.thread.project or None)
        if parent := string(header.get("parentSession")):
            self.thread.link = Link.SUBAGENT if header.get("delegationDepth") else Link.FORK
            self.thread.parent_id = parent

    def _events(self, kind: str, data: Json, replaces: bool, out: Output) -> list[Event]:
        message = mapping(data.get("message")) or data
        if kind == "compaction/summary":
            self.summarised = True
            return [summary(content_text(data["summary"]), self._shadowed(data["shadowedSeqs"]))]
        if replaces and (self.summarised or kind == "tool/result"):  # The whole result is already there.
            self.summarised = False
            return []
        if kind in ("user/message", "system/message", "assistant/message"):
            role = kind.partition("/")[0]
            is_typed = mapping(message.get("source")).get("kind", "user") == "user"
            return self.dialogue.message("system" if role == "user" and not is_typed else role, message["content"])
        if kind == "tool/result":
            return [self._result(message)]
        return self._other(kind, data, out)

    def _other(self, kind: str, data: Json, out: Output) -> list[Event]:
        if kind == "tool/code-dispatch":  # A tool that the model's script called.
            call = self.dialogue.call(string(data.get("name")), data.get("arguments"), string(data.get("subCallId")))
            return [call, self._result(data | {"callId": call.call_id})]
        if kind == "command/run":
            return spoken("user", f"/{string(data.get('name'))}{string(data.get('args'))}")
        if kind == "session/title":
            self.thread.title = string(data.get("title"))
        elif not kind.startswith(_SILENT) and not kind.endswith("-chunks"):
            out.skip(kind)
        return []

    def _result(self, message: Json) -> Event:
        nested = [block for block in objects(message.get("content")) if block.get("type") == "tool-result"]
        result = nested[0] if nested else message
        call_id, failed = first_string(result, "toolCallId", "callId"), bool(result.get("isError"))
        return self.dialogue.result(content_text(result.get("content")), call_id, failed=failed)

    def _shadowed(self, seqs: list[int]) -> tuple[int, int] | None:
        self.trail.add(str(self.seq), 0)
        first = next((key for key in self.trail.starts if int(key) >= min(seqs, default=0)), "")
        kept = next((key for key in self.trail.starts if int(key) > max(seqs, default=0)), "")
        return self.trail.span("" if first == next(iter(self.trail.starts)) else first, kept)
