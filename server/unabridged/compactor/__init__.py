"""`Compactor`: the one object that a program needs to keep a message list within a model's window."""

import asyncio
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from unabridged.compactor.loop import submit
from unabridged.compactor.pieces import AS_THEY_ARE, CompactedMessage, Converter, assemble, encode_each
from unabridged.compactor.worker import Options, Worker
from unabridged.errors import BadInputError
from unabridged.settings import Settings
from unabridged.tools.compact.request import check_limits, check_thread

__all__ = ["Compactor", "Converter", "LookUps"]

M = TypeVar("M")


class LookUps(NamedTuple):
    """Plain functions to give to a model as tools."""

    search: Callable[..., str]
    read_event: Callable[..., str]


class Compactor:
    """Safe at module level, from several threads and inside an event loop. Nothing is opened until it is used.

    Args:
        trigger: The most tokens that a list may have before it is compacted.
        budget: The most tokens that it has afterwards. The default is a fifth of `trigger`.
        url: The address of an `unabridged serve --http`, in place of this machine's archive.
        token: That server's bearer token.
        project: The folder whose project the threads belong to. The default is the working folder.
        settings: In place of the owner's settings file and variables.
    """

    def __init__(
        self,
        trigger: int = 100_000,
        budget: int | None = None,
        *,
        url: str = "",
        token: str = "",
        project: str | Path = ".",
        settings: Settings | None = None,
    ) -> None:
        for name, value in (("trigger", trigger), ("budget", 1 if budget is None else budget)):
            if not isinstance(value, int) or value < 1:
                raise BadInputError(f"Bad `{name}` {value!r}. Give a whole number of tokens, above 0.")
        check_limits(trigger, budget)
        if bool(url) != bool(token):
            raise BadInputError("A `url` and a `token` go together. Make a token with `unabridged token add NAME`.")
        self._worker = Worker(Options(trigger, budget, url, token, str(Path(project).resolve()), settings))
        weakref.finalize(self, self._worker.release).atexit = False

    def fit(self, messages: Sequence[M], thread: str, *, converter: Converter[M] = AS_THEY_ARE) -> list[M]:
        """The list to send to the model. What stays of `messages` is the same objects, and they are never changed.

        `thread` is your own id for the conversation. A `converter` is for messages that are not in an API's shape.
        """
        return assemble(messages, self._start(messages, thread, converter).result(), converter)

    async def afit(self, messages: Sequence[M], thread: str, *, converter: Converter[M] = AS_THEY_ARE) -> list[M]:
        """`fit`, for asyncio."""
        return assemble(messages, await asyncio.wrap_future(self._start(messages, thread, converter)), converter)

    def _start(
        self, messages: Sequence[M], thread: str, converter: Converter[M]
    ) -> Future[list[CompactedMessage] | None]:
        check_thread(thread)
        if isinstance(messages, str | dict):
            raise BadInputError(f"`messages` is a {type(messages).__name__}. Give a list of messages.")
        return self._worker.fit(thread, encode_each(map(converter.to_json, messages)))

    def tools(self, thread: str) -> LookUps:
        """`search` and `read_event`, which reach this thread and nothing else. A mistake gets an answer in words."""
        check_thread(thread)

        def search(query: str, offset: int = 0) -> str:
            """Search the earlier part of this conversation, which is archived word for word.

            Args:
                query: Any exact text, such as a path or an error, or a plain question.
                offset: How many hits to skip.
            """
            return self._look_up(thread, "search", {"query": query, "offset": offset})

        def read_event(ref: str, offset: int = 0, find: str = "") -> str:
            """Read the exact text of an archived event of this conversation, or of a range of them.

            Args:
                ref: As a card or a search shows it: #42 or #40-48.
                offset: The byte to start at; negative counts from the end.
                find: Show the lines around each match of this text.
            """
            return self._look_up(thread, "read_event", {"ref": ref, "offset": offset or None, "find": find})

        return LookUps(search, read_event)

    def _look_up(self, thread: str, tool: str, arguments: dict[str, Any]) -> str:
        return submit(self._worker.look_up(thread, tool, arguments)).result()

    def close(self) -> None:
        """Finish archiving, and close the archive. A program need not call it before it ends."""
        submit(self._worker.close()).result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
