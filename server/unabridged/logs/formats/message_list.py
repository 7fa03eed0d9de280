"""Lists of API messages: bare, one to a line, or wrapped in the record of a run."""

from typing import Any, ClassVar

from msgspec import Struct, field

from unabridged.events import Event
from unabridged.logs.dialogue import Dialogue, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.messages import blank, is_message, message_events, role_of, stamp
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, content_text, first_string, mapping, string

_WRAPPERS = ("messages", "history", "traj", "input", "conversation", "trajectory")


class AgentRun(Struct):
    """One conversation. Older agents write commands in prose and get the output back in a user message."""

    dialogue: Dialogue = field(default_factory=Dialogue)
    action: str = ""  # The id of such a command, until its output comes.

    def events(self, message: Json) -> list[Event]:
        role, content = role_of(message), message.get("content")
        if message.get("is_demo"):
            return spoken("system", content_text(content))
        action, self.action = self.action, ""
        if role == "user" and (action or string(content).startswith("<returncode>")):
            return [self.dialogue.result(content_text(content), action)]
        events = message_events(self.dialogue, message) or blank(message)
        if role == "assistant" and not message.get("tool_calls") and (command := _command(message)):
            events.append(self.dialogue.call("bash", {"command": command}))
            self.action = events[-1].call_id
        return events


class MessageListReader(Reader):
    format: ClassVar[str] = "messages"
    shape: ClassVar[Any] = Json | list[Any]

    run: AgentRun = field(default_factory=AgentRun)
    wrapped: int = 0  # How many wrapped conversations have been read.

    @staticmethod
    def recognises(record: Json) -> bool:
        return bool(_messages(record)) or (is_message(record) and ("role" not in record or _has_content(record)))

    def read(self, record: Json | list[Any], out: Output) -> None:
        if isinstance(record, list):
            record = {"messages": record}
        if is_message(record):
            out.add(self.run.events(record), stamp(record))
        elif messages := _messages(record):
            self._read_wrapped(record, messages, out)
        else:
            out.skip(record.get("type"))

    def _read_wrapped(self, wrapper: Json, messages: list[Any], out: Output) -> None:
        self.wrapped += 1
        key, run = str(self.wrapped), AgentRun()
        out.threads[key] = Thread(self.format, f"{out.path}:{key}", title=string(wrapper.get("title")))
        out.add(spoken("system", content_text(wrapper.get("system") or wrapper.get("instructions"))), thread=key)
        for index, message in enumerate(messages):
            with out.guard(f"conversation {key}, message", index):
                if is_message(message):
                    out.add(run.events(message), stamp(message), thread=key)
                else:
                    out.skip(mapping(message).get("type"))


def _has_content(message: Json) -> bool:
    return "content" in message or "tool_calls" in message


def _messages(wrapper: Json) -> list[Any]:
    for key in _WRAPPERS:
        found = wrapper.get(key)
        if isinstance(found, list) and any(is_message(item) and _has_content(item) for item in found):
            return found
    return []


def _command(message: Json) -> str:
    actions = mapping(message.get("extra")).get("actions")
    first = mapping(actions[0]) if actions and isinstance(actions, list) else {}
    return first_string(message, "action") or string(first.get("command"))
