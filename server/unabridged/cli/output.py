"""What commands share: running against the library, and printing."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import anyio
import msgspec

from unabridged.errors import BadInputError
from unabridged.text.screen import screen_text

if TYPE_CHECKING:
    from unabridged.library import Library
    from unabridged.replies import Reply

T = TypeVar("T")


def with_library(work: Callable[["Library"], Awaitable[T]]) -> T:
    # Imported here, so that commands which need no library do not pay for loading it.
    from unabridged.library import Library

    async def run() -> T:
        async with Library() as library:
            return await work(library)

    return anyio.run(run)


def with_session(target: str, work: Callable[["Library", str], Awaitable[T]]) -> T:
    async def run(library: "Library") -> T:
        return await work(library, await session_of(library, target))

    return with_library(run)


async def session_of(library: "Library", target: str) -> str:
    """The handle that a command's FILE|SESSION stands for."""
    path = Path(target)
    return await library.import_log(path) if path.suffix or path.name != target or path.is_file() else target


def read_input(path: Path) -> str:
    try:
        return (sys.stdin.buffer.read() if path == Path("-") else path.read_bytes()).decode("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise BadInputError(f"Cannot read {path} ({error}). Give a UTF-8 text file, or - for stdin.") from error


def say(text: str) -> None:
    print(screen_text(text))


def warn(text: str) -> None:
    print(screen_text(text), file=sys.stderr)


def show(reply: "Reply", as_json: bool) -> None:
    if as_json:
        print(reply.model_dump_json())
    else:
        say(reply.render())


def show_json(value: object) -> None:
    print(msgspec.json.encode(value).decode())
