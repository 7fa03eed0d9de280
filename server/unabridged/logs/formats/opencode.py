"""What `opencode export` writes."""

from typing import ClassVar

from unabridged.events import Event, Link
from unabridged.logs.dialogue import as_briefs, reasoning, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, first_string, mapping, objects, placeholder, string

_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "compaction", "agent", "retry", "subtask")


class OpenCode(Reader):
    format: ClassVar[str] = "opencode"

    @staticmethod
    def recognises(record: Json) -> bool:
        return string(mapping(record.get("info")).get("id")).startswith("ses") and "messages" in record

    def read(self, record: Json, out: Output) -> None:
        info = record["info"]
        key, parent = string(info["id"]), string(info.get("parentID"))
        project, title = string(info.get("directory")), string(info.get("title"))
        out.threads[key] = Thread(self.format, key, "", project, title, Link.SUBAGENT if parent else None, parent)
        for index, message in enumerate(record["messages"]):
            with out.guard("message", index):
                events = self._events(message["info"], objects(message["parts"]), out)
                stamp = mapping(message["info"].get("time")).get("created")
                out.add(as_briefs(events) if parent else events, stamp, thread=key)

    def _events(self, info: Json, parts: list[Json], out: Output) -> list[Event]:
        role, events = string(info.get("role")), []
        if role == "assistant" and info.get("summary") is True:
            return [summary("\n".join(string(part.get("text")) for part in parts if part.get("type") == "text"))]
        for part in parts:
            kind = part.get("type")
            if kind == "text":
                events += spoken("system" if part.get("synthetic") else role, string(part.get("text")))
            elif kind == "reasoning":
                events += reasoning(string(part.get("text")))
            elif kind == "tool":
                events += self._step(part, mapping(part.get("state")))
            elif kind == "file":
                events += spoken("system", placeholder(part))
            elif kind not in _BOOKKEEPING:
                out.skip(kind)
        return events + spoken("system", string(mapping(mapping(info.get("error")).get("data")).get("message")))

    def _step(self, part: Json, state: Json) -> list[Event]:
        call = self.dialogue.call(string(part.get("tool")), state.get("input"), string(part.get("callID")))
        if state.get("status") not in ("completed", "error"):
            return [call]
        failed = state["status"] == "error" or bool(mapping(state.get("metadata")).get("exit"))
        return [call, self.dialogue.result(first_string(state, "output", "error"), call.call_id, failed=failed)]
