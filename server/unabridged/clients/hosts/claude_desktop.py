"""Claude Desktop: only the MCP server. It has no hooks and keeps no log."""

import os
from pathlib import Path

from unabridged.clients.host import Host
from unabridged.clients.parts import ServerEntry
from unabridged.logs.folders import application_folder


class ClaudeDesktopHost(Host):
    @property
    def folder(self) -> Path:
        """The MSIX build, which Windows now installs, sees its own copy of the roaming folder."""
        local = os.environ.get("LOCALAPPDATA")
        packages = sorted(Path(local).glob("Packages/Claude_*")) if local else []
        return packages[0] / "LocalCache" / "Roaming" / "Claude" if packages else application_folder("Claude")

    def server(self) -> ServerEntry:
        return ServerEntry(self.folder / "claude_desktop_config.json", self.command("serve"))


HOST = ClaudeDesktopHost
