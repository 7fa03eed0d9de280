"""OpenCode: a plugin that rewrites each request. That hook is experimental, so replacing is opt-in."""

from pathlib import Path
from typing import Any

from unabridged.clients.host import HookCall, HostConversation
from unabridged.clients.parts import NAME, Config, InstallPart, OwnFile, ServerEntry
from unabridged.clients.plugin_host import PluginHost
from unabridged.errors import BadInputError, NotFoundError
from unabridged.logs.folders import moved, opencode_folder


class LocalServer(ServerEntry):
    """It has the arguments in `command`, and another name for `env`."""

    variables_key = "environment"

    def wanted(self) -> Config:
        entry = super().wanted()
        del entry["args"]
        return {"type": "local", **entry, "command": self.command}

    def installed(self) -> Any:
        entry = super().installed()
        if not isinstance(entry, dict) or not isinstance(words := entry.get("command"), list) or not words:
            return entry
        return {"command": words[0], "args": words[1:], "env": entry.get(self.variables_key, {})}


class OpenCodeHost(PluginHost):
    @property
    def folder(self) -> Path:
        return moved("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"  # The same on every system.

    def server(self) -> ServerEntry:
        # It merges this file with `opencode.jsonc`, which it may make at any time.
        return LocalServer(self.folder / "opencode.json", self.command("serve"), "mcp")

    def other_parts(self) -> list[InstallPart]:
        return [OwnFile(self.folder / "plugins" / f"{NAME}.js", self.plugin_source("opencode.js")), self.switch()]

    def find_log(self, call: HookCall) -> Path:
        if log := opencode_folder().session(call.conversation):
            return log
        raise NotFoundError(f"no database of OpenCode's holds the session {call.conversation[:80]!r}")

    def conversation(self, call: HookCall) -> HostConversation:
        if call.event.get("by_command"):
            raise BadInputError("OpenCode's /compact always calls its summariser")
        return super().conversation(call)


HOST = OpenCodeHost
