"""VS Code's chat: command hooks. It takes text only beside a tool's result."""

from pathlib import Path

from unabridged.clients.host import Call, Duty, Hook, Host
from unabridged.clients.parts import HookEntries, Part, ServerEntry
from unabridged.logs.folders import application_folder


class VSCode(Host):
    hooks = (Hook("PreCompact", Duty.BEFORE), Hook("PostToolUse", Duty.IF_DUE), Hook("Stop", Duty.ARCHIVE))

    @property
    def folder(self) -> Path:
        return application_folder("Code") / "User"

    def server(self) -> ServerEntry:
        return ServerEntry(self.folder / "mcp.json", self.command("serve"), "servers", {"type": "stdio"})

    def other_parts(self) -> list[Part]:
        return [HookEntries(Path.home() / ".copilot" / "hooks" / "unabridged.json", self.handlers())]

    def find_log(self, call: Call) -> Path:
        return self.log_named(call.conversation)  # The transcript that it hands its hooks is in a format of their own.


HOST = VSCode
