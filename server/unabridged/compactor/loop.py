"""One event loop for all compactors, on a thread that does not keep the process alive."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.RLock()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _starting:
        loop = _loop_of(os.getpid())  # A forked process has none of its parent's threads.
    return asyncio.run_coroutine_threadsafe(work, loop)


@cache
def _loop_of(_pid: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    forever = asyncio.Event().wait()
    threading.Thread(target=loop.run_until_complete, args=(forever,), name="unabridged", daemon=True).start()
    return loop
