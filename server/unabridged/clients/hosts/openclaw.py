"""OpenClaw: a plugin with a compaction provider and two look-up tools. OpenClaw chooses which messages stay."""

import json
from collections.abc import Iterator
from pathlib import Path

from unabridged import __version__
from unabridged.clients.host import HookCall, HostConversation, InstallMode
from unabridged.clients.kept import HostMessage
from unabridged.clients.parts import NAME, InstallPart, OwnFile, ServerEntry, Setting
from unabridged.clients.plugin_host import PluginHost
from unabridged.errors import NotFoundError
from unabridged.logs.databases import is_in_database, session_lines
from unabridged.logs.folders import LogFolder, client_folders, moved, openclaw_folder
from unabridged.logs.values import Json, mapping

_MOST_LOGS = 20
_TOOLS = [f"{NAME}_search", f"{NAME}_read_event"]
_MANIFEST = {
    "id": NAME,
    "name": NAME,
    "description": "Compacts to a card of exact quotes, with no summariser request",
    "activation": {"onStartup": True},
    "contracts": {"tools": _TOOLS},
    "toolMetadata": {tool: {"profiles": ["coding", "messaging"]} for tool in _TOOLS},
    "configSchema": {"type": "object", "additionalProperties": False},
}
_PACKAGE = {"name": NAME, "version": __version__, "type": "module", "openclaw": {"extensions": ["./index.js"]}}


class OpenClawHost(PluginHost):
    default_mode = InstallMode.REPLACE

    @property
    def folder(self) -> Path:
        return openclaw_folder()

    @property
    def config(self) -> Path:
        return moved("OPENCLAW_CONFIG_PATH", self.folder / "openclaw.json")

    def server(self) -> ServerEntry:
        return ServerEntry(self.config, self.command("serve"), "mcp.servers")

    def other_parts(self) -> list[InstallPart]:
        files = {
            "openclaw.plugin.json": json.dumps(_MANIFEST, indent=2) + "\n",
            "package.json": json.dumps(_PACKAGE, indent=2) + "\n",
            "index.js": self.plugin_source("openclaw_tools.js", "openclaw.js"),
        }
        return [
            *(OwnFile(self.folder / "extensions" / NAME / name, text) for name, text in files.items()),
            Setting(self.config, f"plugins.entries.{NAME}.enabled", True),
            Setting(self.config, f"plugins.entries.{NAME}.hooks.allowConversationAccess", True),  # For the reminder.
            self.switch(),
            self._provider(),
        ]

    def why_not_replace(self) -> str:
        provider = self._provider()
        if provider.current() in (None, NAME):
            return ""
        return f"It has another compaction provider. To use ours, remove `{provider.key}` from {self.config} first."

    def advice(self, mode: InstallMode) -> str:
        return f"If you have set `plugins.allow`, add {NAME} to it. Restart the gateway."

    def find_log(self, call: HookCall) -> Path:
        if log := self._folder().session(call.conversation):
            return log
        raise NotFoundError(f"no log was found for the conversation {call.conversation[:80]!r}")

    def conversation(self, call: HookCall) -> HostConversation:
        """A provider is given messages and no session. Several may be compacting, so the log must hold the newest."""
        likely, newest = call.event.get("likely") or (), call.event.get("newest")
        times = self._folder().times()
        logs = sorted(times, key=lambda log: (log.name.removesuffix(".jsonl") not in likely, -times[log]))
        for log in logs[:_MOST_LOGS]:
            messages = list(_messages(log))
            if newest and any(message.get("timestamp") == newest for message in messages):
                is_working = messages[-1].get("role") == "toolResult"
                return HostConversation(log, [HostMessage("tool", 0)] * is_working)
        raise NotFoundError("no log of OpenClaw's holds the messages to be compacted")

    def _provider(self) -> Setting:
        return Setting(self.config, "agents.defaults.compaction.provider", NAME, replaces=True)

    def _folder(self) -> LogFolder:
        return next(folder for folder in client_folders() if folder.client == self.name)


def _messages(log: Path) -> Iterator[Json]:
    for line in session_lines(log) if is_in_database(log) else log.read_bytes().splitlines():
        try:
            record = mapping(json.loads(line))
        except ValueError:
            continue
        if record.get("type") == "message":
            yield mapping(record.get("message"))


HOST = OpenClawHost
