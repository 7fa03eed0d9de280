"""What every operation works with."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from unabridged.archive.ingest.following import Follower
from unabridged.archive.read.texts import Texts
from unabridged.archive.read.transcripts import Transcripts
from unabridged.archive.store.database import Archive
from unabridged.settings import Settings


class Caller(Struct, frozen=True):
    """Who is asking. The default is the archive's owner, at a terminal or in Python."""

    client: str | None = None  # The name that an MCP client gives itself.
    meta: Mapping[str, Any] = field(default_factory=dict)  # The request's `_meta`.
    remote: bool = False  # Over HTTP: this machine's files and folders are not the caller's.
    result_limit: int | None = None  # In bytes, where it is not that of the client's tool results.
    structured: bool = True  # It takes the reply as data, so it is a program rather than a model.


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.archive = Archive(settings.archive, settings.lock_wait)
        self.transcripts = Transcripts(self.archive)
        self.texts = Texts(self.archive)
        self.caller = Caller()
        self.follower = Follower(self.archive, settings.log_folders)
