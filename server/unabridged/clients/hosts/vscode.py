"""VS Code's chat: command hooks. Its own harness takes text only beside a tool's result."""

from pathlib import Path

from unabridged.clients.host import Hook, HookAction, HookCall, Host
from unabridged.clients.hosts.copilot import CopilotHost
from unabridged.clients.parts import HookEntries, InstallPart, ServerEntry
from unabridged.logs.folders import application_folder
from unabridged.logs.values import Json

_COPILOT = CopilotHost("copilot")


class VsCodeHost(Host):
    """A chat may run on the Copilot harness instead. These hooks serve it too, unless `copilot` has its own."""

    hooks = (
        Hook("PreCompact", HookAction.BEFORE),
        Hook("PostToolUse", HookAction.IF_DUE),
        Hook("Stop", HookAction.ARCHIVE),
    )

    @property
    def folder(self) -> Path:
        return application_folder("Code") / "User"

    def server(self) -> ServerEntry:
        return ServerEntry(self.folder / "mcp.json", self.command("serve"), "servers", {"type": "stdio"})

    def other_parts(self) -> list[InstallPart]:
        return [HookEntries(Path.home() / ".copilot" / "hooks" / "unabridged.json", self.handlers())]

    def action(self, call: HookCall) -> HookAction:
        if not _COPILOT.runs(call):
            return super().action(call)
        return HookAction.NOTHING if _COPILOT.hooks_file.exists() else _COPILOT.action(call)

    def find_log(self, call: HookCall) -> Path:
        # The transcript that its own harness hands to hooks is in a format of their own.
        return _COPILOT.find_log(call) if _COPILOT.runs(call) else self.log_named(call.conversation)

    def text_reply(self, call: HookCall, text: str) -> Json:
        return _COPILOT.text_reply(call, text) if _COPILOT.runs(call) else super().text_reply(call, text)


HOST = VsCodeHost
