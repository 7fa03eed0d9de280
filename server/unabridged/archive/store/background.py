"""Work that goes on after the call that began it has been answered."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

_logger = logging.getLogger(__name__)


class Background:
    """Each job must be safe to stop at any `await`, since closing the archive stops it."""

    def __init__(self) -> None:
        self._running: dict[str, asyncio.Task[None]] = {}

    async def run(self, name: str, job: Callable[[], Coroutine[Any, Any, None]], wait: float) -> bool:
        """Start a job, unless one of that name is running. Gives whether it ended within `wait` seconds."""
        task = self._running.get(name)
        if task is None or task.done() or task.get_loop() is not asyncio.get_running_loop():
            task = self._running[name] = asyncio.create_task(job(), name=name)
            task.add_done_callback(_log_failure)
        await asyncio.wait([task], timeout=wait)
        if is_done := task.done() and not task.cancelled():
            task.result()
        return is_done

    def is_running(self, name: str) -> bool:
        return name in self._running and not self._running[name].done()

    async def stop(self) -> None:
        tasks = [task for task in self._running.values() if task.get_loop() is asyncio.get_running_loop()]
        self._running = {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        _logger.info("%s stopped: %r", task.get_name(), error)
