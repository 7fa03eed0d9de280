"""Gemini CLI: command hooks. None of them marks a compaction, so we look for its summary in the log."""

from pathlib import Path

from unabridged.clients.host import Duty, Hook, Host
from unabridged.clients.parts import HookEntries, Part, ServerEntry
from unabridged.logs.folders import moved


class Gemini(Host):
    hooks = (
        # An automatic PreCompress fires before every request, so always just after one of the next two.
        Hook("PreCompress", Duty.ARCHIVE, "manual"),
        Hook("BeforeAgent", Duty.IF_SUMMARISED),
        Hook("AfterTool", Duty.IF_SUMMARISED),
        Hook("SessionEnd", Duty.ARCHIVE),
    )

    @property
    def folder(self) -> Path:
        return moved("GEMINI_CLI_HOME", Path.home()) / ".gemini"

    def server(self) -> ServerEntry:
        return ServerEntry(self.folder / "settings.json", self.command("serve"))

    def other_parts(self) -> list[Part]:
        return [HookEntries(self.server().path, self.hook_groups())]


HOST = Gemini
