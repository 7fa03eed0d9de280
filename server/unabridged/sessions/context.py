"""What every operation works with."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from unabridged.archive.ingest.following import Follower
from unabridged.archive.read.texts import Texts
from unabridged.archive.read.transcripts import Transcripts
from unabridged.archive.store.database import Archive
from unabridged.archive.store.tokens import Token
from unabridged.sessions.memo import Memo
from unabridged.settings import Settings


class Caller(Struct, frozen=True):
    """Who is asking. The default is the archive's owner, at a terminal or in Python."""

    client: str | None = None  # The name that an MCP client gives itself.
    meta: Mapping[str, Any] = field(default_factory=dict)  # The request's `_meta`.
    token: Token | None = None  # The one that it bears, over HTTP.
    result_limit: int | None = None  # In bytes, where it is not that of the client's tool results.
    structured: bool = True  # It takes the reply as data, so it is a program rather than a model.
    folder: str = ""  # Its working folder, where that is not the one in which the server was started.

    @property
    def remote(self) -> bool:
        """This machine's files and folders are not the caller's."""
        return self.token is not None

    @property
    def is_model(self) -> bool:
        """It pays for every token of a reply, so it gets a short one unless it asks for more."""
        return not self.structured and (self.client is not None or self.remote)


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.archive = Archive(settings.archive, settings.lock_wait)
        self.transcripts = Transcripts(self.archive)
        self.texts = Texts(self.archive)
        self.memo = Memo()
        self.caller = Caller()
        self.follower = Follower(self.archive, settings.log_folders)
        self.filed_elsewhere: set[tuple[str, str]] = set()  # Each a log, and a folder that it was found not to be of.
        self.logs_tried: dict[str, str] = {}  # The stamp that each had when `catch_up` last read it.
