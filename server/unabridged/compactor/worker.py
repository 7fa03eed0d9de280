"""A compactor's calls to its archive, in order for each thread.

A list that needs no new compaction is answered from memory and archived a moment later, since a synced write
costs many times the rest of the call. All that waits is archived before a compaction, a look-up and the process's end.
"""

import asyncio
import json
import logging
import os
import sys
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import anyio.to_thread

from unabridged.compactor.archives import LocalArchive, RemoteArchive
from unabridged.compactor.last_fit import LastFit, measure, pieces_of
from unabridged.compactor.loop import submit
from unabridged.compactor.pieces import CompactedMessage
from unabridged.errors import BadInputError, NotFoundError, UnabridgedError
from unabridged.events import parse_ref
from unabridged.settings import Settings

_DELAY = 0.05  # Seconds for which a list waits, so that the program's call to its model gets under way first.
_MOST_THREADS = 1024  # That are remembered.

_log = logging.getLogger(__name__)


class Options(NamedTuple):
    trigger: int
    budget: int | None
    url: str
    token: str
    folder: str
    settings: Settings | None


class _Waiting(NamedTuple):
    session: str
    encoded: list[bytes]


class Worker:
    """`fit` and `release` are for any thread. The coroutines run on the shared loop."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._begin()

    def _begin(self) -> None:
        self._pid = os.getpid()
        self._archive: LocalArchive | RemoteArchive | None = None
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()  # For the three below.
        self._last: dict[str, LastFit] = {}
        self._waiting: dict[str, deque[_Waiting]] = {}
        self._is_due = False

    def fit(self, thread: str, encoded: list[bytes]) -> Future[list[CompactedMessage] | None]:
        """None stands for the list as it is."""
        self._notice_fork()
        answer: Future[list[CompactedMessage] | None] = Future()
        if not encoded:
            answer.set_result(None)
            return answer
        if last := self._last.get(thread):
            last = last._replace(sizes=measure(encoded, last.sizes))
            is_small = last.tokens(encoded) <= self._options.trigger
            pieces = None if is_small else last.with_prefix(encoded, self._options.trigger)
            if is_small or pieces:
                # Once the model has seen a list whole, only the archive can tell whether the prefix still suits it.
                self._archive_later(thread, encoded, last._replace(replaced=[]) if is_small else last)
                answer.set_result(pieces)
                return answer
        return submit(self._compact(thread, encoded, last))

    def _notice_fork(self) -> None:
        if self._pid != os.getpid():  # The parent's connections and waiting lists stay the parent's.
            self._begin()

    async def _compact(self, thread: str, encoded: list[bytes], last: LastFit | None) -> list[CompactedMessage] | None:
        options, messages = self._options, [json.loads(each) for each in encoded]
        async with self._turn(thread):
            await self._catch_up(thread)
            limits = {"trigger": options.trigger, "budget": options.budget}
            reply = await self._opened().compact({"thread": thread, "messages": messages, **limits})
            for remark in [*reply.notices, *([reply.reason] if reply.is_over(options.trigger) else [])]:
                _log.warning("Thread %s: %s", thread, remark)
            pieces = pieces_of(reply, messages)
            if not options.url:  # Replicas take turns at a thread, so a server hears of each list at once.
                sizes = last.sizes if last else await anyio.to_thread.run_sync(measure, encoded, {})
                with self._guard:
                    self._remember(thread, LastFit.of(reply, pieces, encoded, sizes))
            return pieces

    def _remember(self, thread: str, last: LastFit) -> None:
        self._last.pop(thread, None)
        self._last[thread] = last
        if len(self._last) > _MOST_THREADS:
            del self._last[next(iter(self._last))]

    def _archive_later(self, thread: str, encoded: list[bytes], last: LastFit) -> None:
        with self._guard:
            if thread in self._last:
                self._remember(thread, last)
            waiting = self._waiting.setdefault(thread, deque())
            if waiting and encoded[: len(waiting[-1].encoded)] == waiting[-1].encoded:
                waiting.pop()
            waiting.append(_Waiting(last.session, encoded))
            if not self._is_due:
                # Python waits for this thread before it ends, so the last list is archived too.
                timer = threading.Timer(_DELAY, lambda: submit(self._catch_up_all()).result())
                timer.daemon, self._is_due = False, True
                timer.start()

    async def _catch_up_all(self) -> None:
        with self._guard:
            threads, self._is_due = list(self._waiting), False
        for thread in threads:
            try:
                async with self._turn(thread):
                    await self._catch_up(thread)
            except UnabridgedError as error:
                _log.warning("The newest messages of thread %s are not archived yet: %s", thread, error)

    async def _catch_up(self, thread: str) -> None:
        """After a failure, the thread's next call goes to the archive, tries again and raises if that fails too."""
        while waiting := self._next_waiting(thread):
            try:
                messages = [json.loads(each) for each in waiting.encoded]
                await self._opened().compact({"session": waiting.session, "messages": messages, "trigger": sys.maxsize})
            except BaseException as error:
                with self._guard:
                    self._last.pop(thread, None)
                    if not isinstance(error, BadInputError | NotFoundError):
                        self._waiting.setdefault(thread, deque()).appendleft(waiting)
                if not isinstance(error, NotFoundError):  # A thread that was forgotten meanwhile stays forgotten.
                    raise

    def _next_waiting(self, thread: str) -> _Waiting | None:
        with self._guard:
            if waiting := self._waiting.get(thread):
                return waiting.popleft()
            self._waiting.pop(thread, None)
            return None

    async def look_up(self, thread: str, tool: str, arguments: dict[str, Any]) -> str:
        self._notice_fork()
        async with self._turn(thread):
            await self._catch_up(thread)
        archive = self._opened()
        try:
            session = await archive.session_of(thread)
            if tool == "search":
                return await archive.ask(tool, arguments | {"session": session, "scope": "session"})
            return await archive.ask(tool, arguments | {"ref": _own_ref(str(arguments["ref"]), session)})
        except (BadInputError, NotFoundError) as error:
            return str(error)

    async def close(self) -> None:
        self._notice_fork()
        for thread in list(self._waiting):
            async with self._turn(thread):
                await self._catch_up(thread)
        if archive := self._archive:
            self._archive = None
            await archive.close()

    def release(self) -> None:
        """For a compactor that was dropped without being closed."""
        if self._archive:
            with suppress(RuntimeError):  # Python is ending.
                submit(self.close())

    def _turn(self, thread: str) -> asyncio.Lock:
        return self._turns.setdefault(thread, asyncio.Lock())

    def _opened(self) -> LocalArchive | RemoteArchive:
        _, _, url, token, folder, settings = self._options
        self._archive = self._archive or (RemoteArchive(url, token) if url else LocalArchive(folder, settings))
        return self._archive


def _own_ref(text: str, session: str) -> str:
    ref = parse_ref(f"#{text}" if text[:1].isdigit() else text, session)
    if ref is None or ref.session != session:
        raise NotFoundError(f"{text[:60]!r} is no event of this conversation. Give a ref such as #42 or #40-48.")
    return str(ref)
