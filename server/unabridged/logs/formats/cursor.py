"""Cursor's agent transcripts: JSON Lines, or the older plain text."""

import re
from collections.abc import Iterator
from typing import ClassVar

from unabridged.events import Link
from unabridged.logs.dialogue import as_briefs
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, string

_SPEAKER = re.compile(r"^(user|assistant|A):[ \t]{0,8}$", re.MULTILINE)
_MARKER = re.compile(r"^\[(Thinking|Tool call|Tool result)\] ?", re.MULTILINE)
_ARGUMENT = re.compile(r"^  (\w{1,60}): ?", re.MULTILINE)


class CursorReader(Reader):
    format: ClassVar[str] = "cursor"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "role" in record and isinstance(record.get("message"), dict)

    def read(self, record: Json, out: Output) -> None:
        if not self.thread.native_id:
            self._identify(out)
        if "role" in record:
            events = self.dialogue.message(string(record["role"]), record["message"]["content"])
            out.add(as_briefs(events) if self.thread.link else events, record.get("timestamp"))
        elif record.get("type") != "turn_ended":
            out.skip(record.get("type"))

    def _identify(self, out: Output) -> None:
        """Only its place says which conversation a transcript is."""
        path = out.path
        self.thread.native_id = path.stem if "agent-transcripts" in path.parts else str(path)
        if path.parent.name == "subagents":
            self.thread.link, self.thread.parent_id = Link.SUBAGENT, path.parent.parent.name


def transcript_records(text: str) -> Iterator[Json]:
    """The text form, as the records of the JSON form."""
    _header, *turns = _SPEAKER.split(text.replace("\r\n", "\n"))
    for speaker, body in zip(turns[::2], turns[1::2], strict=True):
        if speaker == "user":
            yield {"role": "user", "message": {"content": body.strip()}}
        else:
            yield {"role": "assistant", "message": {"content": list(_blocks(body))}}


def _blocks(body: str) -> Iterator[Json]:
    opening, *marked = _MARKER.split(body)
    yield {"type": "text", "text": opening.strip()}
    for marker, section in zip(marked[::2], marked[1::2], strict=True):
        name, _, rest = section.partition("\n")
        if marker == "Thinking":
            yield {"type": "thinking", "thinking": section.strip()}
        elif marker == "Tool call":
            loose, *pairs = _ARGUMENT.split(rest)
            arguments: Json = {}
            for key, value in zip(pairs[::2], pairs[1::2], strict=True):
                arguments[key] = f"{arguments[key]}\n  {key}: {value.rstrip()}" if key in arguments else value.rstrip()
            yield {"type": "tool_use", "name": name.strip(), "input": arguments}
            yield {"type": "text", "text": loose.strip()}
        else:  # Cursor leaves the output out, so what follows a blank line is the agent again.
            output, _, reply = rest.partition("\n\n") if rest[:1] != "\n" else ("", "", rest)
            yield {"type": "tool_result", "content": output.strip()}
            yield {"type": "text", "text": reply.strip()}
