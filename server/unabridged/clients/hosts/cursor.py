"""Cursor: command hooks in a dialect of its own. It takes text only beside a tool's result."""

from pathlib import Path

from unabridged.clients.host import Hook, HookAction, HookCall, Host
from unabridged.clients.parts import HookEntries, InstallPart, ServerEntry
from unabridged.logs.values import Json


class CursorHost(Host):
    hooks = (
        Hook("preCompact", HookAction.BEFORE),
        Hook("postToolUse", HookAction.IF_DUE),
        Hook("sessionEnd", HookAction.ARCHIVE),
    )

    @property
    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def server(self) -> ServerEntry:
        return ServerEntry(self.folder / "mcp.json", self.command("serve"))

    def other_parts(self) -> list[InstallPart]:
        return [HookEntries(self.folder / "hooks.json", self.handlers(), {"version": 1})]

    def text_reply(self, call: HookCall, text: str) -> Json:
        return {"additional_context": text}


HOST = CursorHost
