"""Spreads work over the cores, for functions that let go of the interpreter's lock, as zstd and RE2 do."""

import os
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar, cast

import anyio.to_thread

T = TypeVar("T")
R = TypeVar("R")

_WORTH_THREADS = 3 << 20  # Bytes of work. Less is done sooner than threads can be woken.
_THREADS = min(4, os.cpu_count() or 1)


async def all_at_once(tasks: Sequence[Awaitable[T]]) -> list[T]:
    """If any fails, its error is raised as it is, once the others have ended."""
    results: dict[int, T] = {}
    errors: dict[int, Exception] = {}

    async def run(number: int) -> None:
        try:
            results[number] = await tasks[number]
        except Exception as error:
            errors[number] = error

    async with anyio.create_task_group() as group:
        for number in range(len(tasks)):
            group.start_soon(run, number)
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(tasks))]


async def both(first: Awaitable[T], second: Awaitable[R]) -> tuple[T, R]:
    tasks: list[Awaitable[T | R]] = [first, second]
    return cast("tuple[T, R]", tuple(await all_at_once(tasks)))


async def map_in_threads(function: Callable[[T], R], items: Sequence[T], size: int) -> list[R]:
    """`size` is how many bytes the items come to."""
    if size < _WORTH_THREADS:
        return list(map(function, items))
    step = -(-len(items) // _THREADS)
    shares = (map(function, items[at : at + step]) for at in range(0, len(items), step))
    done: list[list[R]] = await all_at_once([anyio.to_thread.run_sync(list, share) for share in shares])
    return [result for share in done for result in share]
