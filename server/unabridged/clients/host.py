"""What the shared code needs to know about a host: a program that runs an agent and compacts its conversation.

The defaults are Claude Code's dialect, which most hosts have copied. A host's module overrides what differs.
Every hook loads this module and its host's, so neither may import anything slow.
"""

import glob
import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from unabridged.clients.kept import HostMessage
from unabridged.clients.parts import NAME, InstallPart, ServerEntry, command_line
from unabridged.errors import BadInputError, NotFoundError
from unabridged.logs.folders import log_folders
from unabridged.logs.values import Json, first_string, objects, string

PLUGIN_EVENT = "compact"  # The `hook_event_name` with which every plugin asks for a hand-over.
HOOK_TEXT_BYTES = 9500  # Hosts cut a command hook's text at about 10,000 characters.


class InstallMode(StrEnum):
    """What becomes of the host's own summary."""

    REPLACE = "replace"
    KEEP = "keep"

    @property
    def meaning(self) -> str:
        return "a card replaces its summary" if self is InstallMode.REPLACE else "it keeps its own summary"


class HookAction(Enum):
    """What our hook does at a host's event."""

    HAND_OVER = auto()  # A plugin asks for what is to replace the history. If we fail, the host writes its summary.
    FILL_WINDOW = auto()  # The host has dropped the history and wrote no summary, so the agent has only what we say.
    EMPTYING = auto()  # It is about to, and no event will follow at which it takes text: note that a card is due.
    FILL_IF_DUE = auto()  # The first event after that at which it does.
    NOTHING = auto()
    ARCHIVE = auto()
    BEFORE = auto()  # The host's own compaction is coming: archive, and note that a reminder is due.
    AFTER = auto()  # It has happened: remind.
    IF_DUE = auto()  # A frequent event, and the only kind at which this host takes text: remind if that is due.
    IF_SUMMARISED = auto()  # The same, where only the log tells of a compaction.
    SALVAGE = auto()  # The event brings a summary that the log does not hold yet.
    CLEARING = auto()  # The person is clearing the conversation: archive it, and note which it was.
    CLEARED = auto()  # The next one has begun: name the one before.


class Hook(NamedTuple):
    event: str
    action: HookAction
    matcher: str = ""
    options: Mapping[str, Any] = {}


class HookCall(NamedTuple):
    """One run of `unabridged hook`, with the JSON that it was given."""

    event: Json

    @property
    def name(self) -> str:
        return string(self.event.get("hook_event_name"))

    @property
    def conversation(self) -> str:
        return first_string(self.event, "session_id", "conversation_id", "sessionId")

    @property
    def subagent(self) -> str:
        return Path(first_string(self.event, "agent_id", "agentId")).name

    @property
    def project(self) -> str:
        return string(self.event.get("cwd"))

    @property
    def requirement(self) -> str:
        """What the person asked this compaction to keep."""
        return string(self.event.get("instructions"))

    @property
    def messages(self) -> list[Json]:
        return objects(self.event.get("messages"))

    @property
    def tokens(self) -> int:
        """The size of the context, or 0 if the host does not say."""
        return self._count("tokens")

    @property
    def window(self) -> int:
        """The most tokens that the context can hold, or 0 if the host does not say."""
        return self._count("window")

    @property
    def most_characters(self) -> int:
        """Of a hand-over, where the host would cut or refuse a longer one. Otherwise 0."""
        return self._count("most_characters")

    def _count(self, key: str) -> int:
        count = self.event.get(key)
        return max(0, count) if isinstance(count, int) else 0


class HostConversation(NamedTuple):
    """What a hand-over is made from."""

    log: Path | None  # Without one, `records` are archived.
    messages: list[HostMessage] = []  # noqa: RUF012 - the context, oldest first. Empty if the host picks what stays.
    records: list[Json] = []  # noqa: RUF012 - the same in a model API's shape, a previous hand-over included.
    ends_at: float | None = None  # The newest message's time, where the log goes on with turns that the context lacks.
    # What the host puts back after a summary of its own, and not after ours.
    restates_skills: bool = False
    plan: Path | None = None


class HandOver(NamedTuple):
    text: str  # The card, and a word to go on where the compaction came in mid-turn.
    keep: int  # How many of the newest messages stay, after the text.
    session: str


class Host(ABC):
    hooks: ClassVar[tuple[Hook, ...]] = ()
    can_replace: ClassVar[bool] = False
    default_mode: ClassVar[InstallMode] = (
        InstallMode.KEEP
    )  # REPLACE wherever a failure of ours leads to the host's own summary.

    def __init__(self, name: str) -> None:
        self.name = name
        self.python = sys.executable

    # Setting it up.

    @property
    @abstractmethod
    def folder(self) -> Path:
        """Where it keeps its settings. It counts as found on this machine if that exists."""

    @abstractmethod
    def server(self) -> ServerEntry:
        """Our MCP server's entry in its configuration."""

    def other_parts(self) -> list[InstallPart]:
        """All else that `install` writes: hooks, permissions, and with `replaces` set, what replaces the summary."""
        return []

    def why_not_replace(self) -> str:
        """What the person must do first, if it is not safe yet to replace the summary."""
        return ""

    def advice(self, mode: InstallMode) -> str:
        """What is left for the person to do after `install`."""
        return "Restart it."

    def command(self, *arguments: str) -> list[str]:
        # -P keeps the project, which is the working folder, off the import path.
        return [self.python, "-P", "-m", NAME, *arguments]

    def handlers(self) -> dict[str, Json]:
        """The entry for each of its hooks, by event."""
        line = command_line(self.command("hook", self.name))
        return {hook.event: {"type": "command", "command": line, **hook.options} for hook in self.hooks}

    def hook_groups(self) -> dict[str, Json]:
        """The same, for a host whose hooks stand in groups under a matcher."""
        handlers = self.handlers()
        return {
            hook.event: ({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [handlers[hook.event]]}
            for hook in self.hooks
        }

    def plugin_source(self, *names: str) -> str:
        """JavaScript files from beside the host's module, with `HOOK` set to the hook's command."""
        source = "\n".join((Path(__file__).with_name("hosts") / name).read_text(encoding="utf-8") for name in names)
        hook = json.dumps(self.command("hook", self.name))
        return f"// Written by `unabridged install {self.name}`.\nconst HOOK = {hook};\n\n{source}"

    # Answering its hooks.

    def action(self, call: HookCall) -> HookAction:
        if call.name == PLUGIN_EVENT and self.can_replace:
            return HookAction.HAND_OVER
        for hook in self.hooks:
            if hook.event == call.name:
                return hook.action
        raise BadInputError(f"there is no hook for the event {call.name[:80]!r}")

    def is_replacing(self) -> bool:
        """Whether it is set up to replace the summary, so that a summary of its own is a fallback."""
        return any(part.is_present() for part in self.other_parts() if part.replaces)

    def find_log(self, call: HookCall) -> Path:
        stated = string(call.event.get("transcript_path"))
        return Path(stated) if stated else self.log_named(call.conversation)

    def log_named(self, conversation: str) -> Path:
        name = f"{glob.escape(Path(conversation).name)}.json*"
        for folder in log_folders(()):
            for log in folder.named(name) if folder.client == self.name else ():
                return log
        raise NotFoundError(f"no log was found for the conversation {conversation[:80]!r}")

    def conversation(self, call: HookCall) -> HostConversation:
        return HostConversation(self.find_log(call))

    def hand_over_reply(self, call: HookCall, conversation: HostConversation, hand_over: HandOver) -> Json:
        """What its plugin reads on stdout. After a failure that is {"error": cause}."""
        return hand_over._asdict()

    def text_reply(self, call: HookCall, text: str) -> Json:
        """The output of a command hook that puts `text` before the model."""
        return {"hookSpecificOutput": {"hookEventName": call.name, "additionalContext": text}}

    @property
    def summary_comes_late(self) -> bool:
        """When it first takes text after a compaction, its summary is nowhere to be read yet."""
        return any(hook.action is HookAction.SALVAGE for hook in self.hooks)
