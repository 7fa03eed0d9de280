"""DeepSeek Harness: rows in its patch file, and a plugin that answers its request for a summary."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unabridged.clients.host import InstallMode
from unabridged.clients.parts import NAME, InstallPart, OwnFile, ServerEntry
from unabridged.clients.plugin_host import PluginHost
from unabridged.logs.folders import moved

_PLUGIN_ROW = f"{NAME}-compaction"


class ServerRow(ServerEntry):
    """The YAML editor is slow to load, so hooks, which only name parts, never do."""

    def added_to(self, text: str) -> str:
        from unabridged.clients.cordis import with_server

        return with_server(text, NAME, self.wanted())

    def removed_from(self, text: str) -> str:
        from unabridged.clients.cordis import without_row

        return without_row(text, NAME)

    def installed(self) -> Any:
        from unabridged.clients.config_files import parsing, read_bytes
        from unabridged.clients.cordis import server_of

        with parsing(self.path):
            return server_of(read_bytes(self.path).decode("utf-8-sig"), NAME)


@dataclass
class PluginRow(InstallPart):
    module: Path

    def added_to(self, text: str) -> str:
        from unabridged.clients.cordis import with_plugin

        return with_plugin(text, _PLUGIN_ROW, self.module.absolute().as_uri())

    def removed_from(self, text: str) -> str:
        from unabridged.clients.cordis import without_row

        return without_row(text, _PLUGIN_ROW)


class DeepSeekHarnessHost(PluginHost):
    default_mode = InstallMode.REPLACE

    @property
    def folder(self) -> Path:
        return moved("DSH_HOME", Path.home() / ".dsh")

    @property
    def patches(self) -> Path:
        return self.folder / "cordis.patch.yml"

    def server(self) -> ServerEntry:
        return ServerRow(self.patches, self.command("serve"))

    def other_parts(self) -> list[InstallPart]:
        plugin = self.folder / f"{NAME}.mjs"
        return [OwnFile(plugin, self.plugin_source("dsh.js")), PluginRow(self.patches, plugin), self.switch()]


HOST = DeepSeekHarnessHost
