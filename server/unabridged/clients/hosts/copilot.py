"""The Copilot harness, which runs GitHub's command line and VS Code's agent: command hooks. None supplies a summary.

It and VS Code's older harness both load every file in `~/.copilot/hooks`, so each hook leaves the other's chats alone.
"""

import mmap
from pathlib import Path

from unabridged.clients.host import Hook, HookAction, HookCall, Host
from unabridged.clients.parts import NAME, HookEntries, InstallPart, ServerEntry
from unabridged.logs.folders import copilot_folder
from unabridged.logs.values import Json

_BEGUN = b'{"type":"session.compaction_start"'
_DONE = b'{"type":"session.compaction_complete","data":{"success":true'


class CopilotHost(Host):
    hooks = (
        Hook("PreCompact", HookAction.BEFORE),
        Hook("UserPromptSubmit", HookAction.IF_DUE),
        Hook("PostToolUse", HookAction.IF_DUE),
        Hook("Stop", HookAction.ARCHIVE),
    )

    @property
    def folder(self) -> Path:
        return copilot_folder()

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks" / f"{NAME}-copilot.json"

    def server(self) -> ServerEntry:
        options = {"type": "stdio", "tools": ["*"], "deferTools": "never"}
        return ServerEntry(self.folder / "mcp-config.json", self.command("serve"), options=options)

    def other_parts(self) -> list[InstallPart]:
        return [HookEntries(self.hooks_file, self.handlers())]

    def runs(self, call: HookCall) -> bool:
        return "parent_agent_id" in call.event or self.find_log(call).is_file()

    def action(self, call: HookCall) -> HookAction:
        action = super().action(call)
        if not self.find_log(
            call
        ).is_file():  # A chat of the other harness, or a subagent, which has no log of its own.
            return HookAction.NOTHING
        # It writes its summary in the background, and the agent works on in the whole context meanwhile.
        return HookAction.NOTHING if action is HookAction.IF_DUE and _awaits_summary(self.find_log(call)) else action

    def find_log(self, call: HookCall) -> Path:
        return self.folder / "session-state" / Path(call.conversation).name / "events.jsonl"

    def text_reply(self, call: HookCall, text: str) -> Json:
        return {"additionalContext": text}


def _awaits_summary(log: Path) -> bool:
    """Whether its latest compaction has begun and not succeeded."""
    if not log.stat().st_size:
        return False
    with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        begun = data.rfind(_BEGUN)
        return begun >= 0 and data.find(_DONE, begun) < 0


HOST = CopilotHost
