"""VS Code's chat sessions: one JSON object, or JSON Lines of changes to one."""

from collections.abc import Iterator
from typing import Any, ClassVar

from msgspec import field

from unabridged.events import Event
from unabridged.logs import limits
from unabridged.logs.dialogue import reasoning, spoken
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, content_text, first_string, mapping, objects, string

_INITIAL, _SET, _PUSH = 0, 1, 2
_UNDER_WAY = (0, 4)  # The states of a response that is pending, or waits for the user.
_NEEDED = ("response", "result", "timestamp")


class Copilot(Reader):
    """A request's prompt is read at once, and its response when that has ended: until then it keeps changing."""

    format: ClassVar[str] = "vscode"

    count: int = 0  # Of requests.
    open: Json = field(default_factory=dict)  # The last request, while its response has yet to be read.

    @staticmethod
    def recognises(record: Json) -> bool:
        session = mapping(record.get("v")) if record.get("kind") == _INITIAL else record
        return isinstance(session.get("requests"), list) and bool(session.keys() & {"responderUsername", "sessionId"})

    def read(self, record: Json, out: Output) -> None:
        kind, path, value = record.get("kind"), record.get("k") or [""], record.get("v")
        if kind in (None, _INITIAL):
            session = record if kind is None else record["v"]
            self.thread.native_id = string(session.get("sessionId"))
            self.thread.title = string(session.get("customTitle"))
            self._add(session["requests"], out)
        elif path == ["customTitle"]:
            self.thread.title = string(value)
        elif path == ["requests"] and kind == _PUSH:
            self.count = record.get("i", self.count)
            self._add(value or [], out)
        elif self.open and len(path) == 3 and path[:2] == ["requests", self.count - 1] and path[2] in _NEEDED:
            kept = self.open.get(path[2], [])[: record.get("i")] if kind == _PUSH else None
            self.open[path[2]] = value if kept is None else kept + (value or [])
            if self.open.get("result"):
                self._close(out)

    def _add(self, requests: list[Any], out: Output) -> None:
        for request in requests:
            self._close(out)
            self.count += 1
            with out.guard("request", self.count - 1):
                prompt = spoken("user", string(request["message"]["text"]))
                out.add(prompt, request.get("timestamp"), string(request.get("requestId")))
                self.open = {key: request.get(key) or [] for key in _NEEDED}
                state = mapping(request.get("modelState")).get("value", None if request.get("response") else 0)
                if request.get("result") or state not in _UNDER_WAY:
                    self._close(out)

    def _close(self, out: Output) -> None:
        request, self.open = self.open, {}
        result, parts = mapping(request.get("result")), objects(request.get("response"))
        metadata, stamp = mapping(result.get("metadata")), request.get("timestamp") or None
        rounds = objects(metadata.get("toolCallRounds"))
        for each in rounds:
            out.add(self._round(each, mapping(metadata.get("toolCallResults"))), each.get("timestamp") or stamp)
        out.add([] if rounds else list(self._shown(parts)), stamp)
        out.add(spoken("system", string(mapping(result.get("errorDetails")).get("message"))), stamp)

    def _round(self, round_: Json, results: Json) -> list[Event]:
        """What the model really sent and got."""
        events = reasoning(content_text(mapping(round_.get("thinking")).get("text")))
        events += spoken("assistant", string(round_.get("response")))
        for call in objects(round_.get("toolCalls")):
            call_id = string(call.get("id"))
            events.append(self.dialogue.call(string(call.get("name")), call.get("arguments"), call_id))
            if call_id in results:
                text = "".join(_leaves(mapping(results[call_id]).get("content"), 0))
                events.append(self.dialogue.result(text, call_id, failed=text.startswith("ERROR")))
        return events + ([summary(text)] if (text := string(round_.get("summary"))) else [])

    def _shown(self, parts: list[Json]) -> Iterator[Event]:
        """For a response that has only what was on screen."""
        text = ""
        for part in parts:
            kind = part.get("kind")
            if kind in (None, "markdownContent", "inlineReference"):
                text += first_string(part | mapping(part.get("content")), "value", "name")
            elif kind in ("toolInvocationSerialized", "thinking"):
                yield from spoken("assistant", text)
                text, said = "", part.get("invocationMessage", part.get("value"))
                said = string(mapping(said).get("value")) or content_text(said if not isinstance(said, dict) else "")
                yield from (
                    reasoning(said) if kind == "thinking" else [self.dialogue.call(string(part.get("toolId")), said)]
                )
        yield from spoken("assistant", text)


def _leaves(node: Any, depth: int) -> Iterator[str]:
    """The text in a result, which is a tree of things to draw."""
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from _leaves(child, depth + 1)
    elif isinstance(node, dict):
        yield "\n" if node.get("lineBreakBefore") else ""
        for key in ("value", "node", "children", "text"):
            yield from _leaves(node.get(key), depth + 1)
