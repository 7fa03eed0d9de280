"""VS Code's chat sessions: one JSON object, or JSON Lines of changes to one."""

from collections.abc import Iterator
from typing import Any, ClassVar

from msgspec import field

from unabridged.events import Event, Rewind
from unabridged.logs import limits
from unabridged.logs.dialogue import reasoning, spoken
from unabridged.logs.formats.marks import mark, went_back
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, content_text, first_string, mapping, objects, string, whole_number

_INITIAL, _SET, _PUSH = 0, 1, 2
_UNDER_WAY = (0, 4)  # The states of a response that is pending, or waits for the user.
_UNDONE = "shouldBeRemovedOnSend"
_NEEDED = ("response", "result", "timestamp")


class VsCodeReader(Reader):
    """A request's prompt is read at once, and its response when that has ended: until then it keeps changing."""

    format: ClassVar[str] = "vscode"

    requests: list[str] = field(default_factory=list)  # The node of each.
    undone: list[str] = field(default_factory=list)  # Those that go with the next prompt, unless they are redone.
    shown: int = 0  # How many the conversation holds, as we last told it.
    open: Json = field(default_factory=dict)  # The last request, while its response has yet to be read.

    @staticmethod
    def recognises(record: Json) -> bool:
        session = mapping(record.get("v")) if record.get("kind") == _INITIAL else record
        return isinstance(session.get("requests"), list) and bool(session.keys() & {"responderUsername", "sessionId"})

    def read(self, record: Json, out: Output) -> None:
        kind, path, value = record.get("kind"), record.get("k") or [""], record.get("v")
        cut = whole_number(record.get("i"))  # A push first cuts its list to this length.
        if kind in (None, _INITIAL):
            session = record if kind is None else record["v"]
            self.thread.native_id = string(session.get("sessionId"))
            self.thread.title = string(session.get("customTitle"))
            self.thread.rewritten = True
            self._replace(0, session["requests"], out)
        elif path == ["customTitle"]:
            self.thread.title = string(value)
        elif path == ["requests"]:
            self._replace((len(self.requests) if cut is None else cut) if kind == _PUSH else 0, value or [], out)
        elif len(path) == 3 and path[0] == "requests" and path[2] == _UNDONE:
            self._set_undone(self.requests[path[1]], value)
        elif self.open and len(path) == 3 and path[:2] == ["requests", len(self.requests) - 1] and path[2] in _NEEDED:
            kept = self.open.get(path[2], [])[:cut] if kind == _PUSH else None
            self.open[path[2]] = value if kept is None else kept + (value or [])
            if self.open.get("result"):
                self._close(out)
        self._follow_undo(out)

    def _replace(self, start: int, requests: list[Any], out: Output) -> None:
        """Put these in place of all from `start` on. When one is deleted, those after it are written again."""
        old, ids = self.requests[start:], [string(mapping(request).get("requestId")) for request in requests]
        if gone := [node for node in old if node not in ids]:
            self._close(out)
            self._turn_back(Rewind(before=gone[0]) if gone == old else Rewind(withdraws=tuple(gone)), out)
        unread = self.requests[-1] if self.open else None
        del self.requests[start:]
        for request_id, request in zip(ids, requests, strict=True):
            if request_id not in old:
                self._close(out)
            self.requests.append(request_id or f"{out.start}/{len(self.requests)}")
            with out.guard("request", len(self.requests) - 1):
                self._set_undone(self.requests[-1], request.get(_UNDONE))
                if request_id not in old:
                    out.add(mark(_prompt(request), node=self.requests[-1]), request.get("timestamp"), request_id)
                if request_id not in old or request_id == unread:
                    self._open(request, out)
        self.shown = len(self.requests)

    def _set_undone(self, node: str, undo: object) -> None:
        """With `afterUndoStop`, only some of the request's edits are undone."""
        self.undone = [each for each in self.undone if each != node]
        if undo and not mapping(undo).get("afterUndoStop"):
            self.undone.append(node)

    def _follow_undo(self, out: Output) -> None:
        shown = min((self.requests.index(n) for n in self.undone if n in self.requests), default=len(self.requests))
        if shown != self.shown:
            self._close(out)
            self.shown = shown
            self._turn_back(Rewind(after=self.requests[shown - 1]) if shown else Rewind(before=self.requests[0]), out)

    def _turn_back(self, rewind: Rewind, out: Output) -> None:
        out.add([went_back(rewind)], record_id=f"{out.start} {rewind.before} {rewind.after}")

    def _open(self, request: Json, out: Output) -> None:
        self.open = {key: request.get(key) or [] for key in _NEEDED} | {"node": self.requests[-1]}
        state = mapping(request.get("modelState")).get("value", None if request.get("response") else 0)
        if request.get("result") or state not in _UNDER_WAY:
            self._close(out)

    def _close(self, out: Output) -> None:
        request, self.open = self.open, {}
        result, parts = mapping(request.get("result")), objects(request.get("response"))
        metadata, stamp = mapping(result.get("metadata")), request.get("timestamp") or None
        rounds, node = objects(metadata.get("toolCallRounds")), request.get("node")
        for each in rounds:
            events = self._round(each, mapping(metadata.get("toolCallResults")))
            out.add(mark(events, node=node), each.get("timestamp") or stamp)
        events = [] if rounds else list(self._shown(parts))
        events += spoken("system", string(mapping(result.get("errorDetails")).get("message")))
        out.add(mark(events, node=node), stamp)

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


def _prompt(request: Json) -> list[Event]:
    """VS Code itself sends one when a terminal finishes, or a button is pressed."""
    is_typed = not (request.get("isSystemInitiated") or request.get("confirmation"))
    return spoken("user" if is_typed else "system", string(request["message"]["text"]))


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
