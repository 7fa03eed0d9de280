"""pi: an extension that answers `session_before_compact`."""

from pathlib import Path

from unabridged.clients.host import InstallMode
from unabridged.clients.parts import NAME, InstallPart, OwnFile, ServerEntry
from unabridged.clients.plugin_host import PluginHost
from unabridged.logs.folders import pi_folder


class PiHost(PluginHost):
    default_mode = InstallMode.REPLACE

    @property
    def folder(self) -> Path:
        return pi_folder()

    def server(self) -> ServerEntry:
        # Otherwise the model reaches our tools only from scripts.
        return ServerEntry(self.folder / "mcp.json", self.command("serve"), options={"exposure": "direct"})

    def other_parts(self) -> list[InstallPart]:
        return [OwnFile(self.folder / "extensions" / f"{NAME}.js", self.plugin_source("pi.js")), self.switch()]


HOST = PiHost
