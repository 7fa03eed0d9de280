"""DeepSeek Harness: a row in its patch file.

Not every release bundles its hook bridge, and a row that names a missing plugin stops it from starting.
"""

from pathlib import Path
from typing import Any

from unabridged.clients import cordis
from unabridged.clients.config_files import parsing, read_bytes
from unabridged.clients.host import Host
from unabridged.clients.parts import NAME, ServerEntry
from unabridged.logs.folders import moved


class ServerRow(ServerEntry):
    def added_to(self, text: str) -> str:
        return cordis.with_row(text, NAME, self.wanted())

    def removed_from(self, text: str) -> str:
        return cordis.without_row(text, NAME)

    def installed(self) -> Any:
        with parsing(self.path):
            return cordis.server_of(read_bytes(self.path).decode("utf-8-sig"), NAME)


class DeepSeekHarness(Host):
    @property
    def folder(self) -> Path:
        return moved("DSH_HOME", Path.home() / ".dsh")

    def server(self) -> ServerEntry:
        return ServerRow(self.folder / "cordis.patch.yml", self.command("serve"))


HOST = DeepSeekHarness
