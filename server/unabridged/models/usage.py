"""What the model clients share."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import anyio

from unabridged.text.shown import shown

T = TypeVar("T")
R = TypeVar("R")

_AT_ONCE = 8


class ModelError(Exception):
    """The model's way did not work out, so the code's is taken. The message goes on the receipt."""

    def __init__(self, cause: str) -> None:
        super().__init__(" ".join(shown(cause).split())[:300].rstrip("."))


@dataclass
class ModelUsage:
    tokens: int = 0


async def in_parallel(ask: Callable[[T], Awaitable[R]], requests: Sequence[T], timeout: float) -> list[R]:
    """Every answer, in order. After a failure no more requests start, and those under way are still counted."""
    answers: dict[int, R] = {}
    failures: list[ModelError] = []
    limit = anyio.Semaphore(_AT_ONCE)

    async def run(number: int) -> None:
        async with limit:
            try:
                with anyio.fail_after(timeout):
                    if not failures:
                        answers[number] = await ask(requests[number])
            except TimeoutError:
                failures.append(ModelError(f"the model gave no answer in {timeout:g} s"))
            except ModelError as error:
                failures.append(error)

    async with anyio.create_task_group() as tasks:
        for number in range(len(requests)):
            tasks.start_soon(run, number)
    if failures:
        raise failures[0]
    return [answers[number] for number in range(len(requests))]
