"""Gemini CLI: command hooks. None of them marks a compaction, so we look for its summary in the log."""

import json
from pathlib import Path

from unabridged.clients.host import Hook, HookAction, Host
from unabridged.clients.parts import NAME, READING_TOOLS, HookEntries, InstallPart, OwnFile, ServerEntry
from unabridged.logs.folders import moved

# The lowest priority, so that any rule of the owner's wins.
_ALLOW_READING = f"""\
[[rule]]
mcpName = "{NAME}"
toolName = {json.dumps(READING_TOOLS)}
decision = "allow"
priority = 0
"""


class GeminiHost(Host):
    hooks = (
        # An automatic PreCompress fires before every request, so always just after one of the next two.
        Hook("PreCompress", HookAction.ARCHIVE, "manual"),
        Hook("BeforeAgent", HookAction.IF_SUMMARISED),
        Hook("AfterTool", HookAction.IF_SUMMARISED),
        Hook("SessionEnd", HookAction.ARCHIVE),
    )

    @property
    def folder(self) -> Path:
        return moved("GEMINI_CLI_HOME", Path.home()) / ".gemini"

    def server(self) -> ServerEntry:
        return ServerEntry(self.folder / "settings.json", self.command("serve"))

    def other_parts(self) -> list[InstallPart]:
        policy = OwnFile(self.folder / "policies" / f"{NAME}.toml", _ALLOW_READING)
        return [HookEntries(self.server().path, self.hook_groups()), policy]


HOST = GeminiHost
