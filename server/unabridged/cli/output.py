"""What commands share: running against the library, and printing."""

import subprocess
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import anyio
import msgspec

from unabridged.cli.hints import for_terminal
from unabridged.errors import BadInputError
from unabridged.library import Library
from unabridged.sessions.catching_up import is_importing
from unabridged.sessions.context import Caller
from unabridged.text.screen import screen_text

if TYPE_CHECKING:
    from unabridged.replies import Reply

T = TypeVar("T")

_ADVICE = ("More: ", "Next: ")  # How a reply's own lines of advice begin.


def with_library(work: Callable[[Library], Awaitable[T]], *, structured: bool = True) -> T:
    """Unless it is `structured`, the result is for a person to read."""

    async def run() -> T:
        async with Library() as library:
            try:
                return await work(library.for_caller(Caller(structured=structured)))
            finally:
                if is_importing(library):
                    await library.archive.close()
                    _import_apart()

    return anyio.run(run)


def _import_apart() -> None:
    """A command that did not wait for all the logs leaves the rest to a process that outlives it."""
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", "unabridged", "import"]
    # Windows has no sessions. There a console of its own, with no window, keeps it from ending with the terminal.
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True, creationflags=flags
    )


def with_session(target: str, work: Callable[[Library, str], Awaitable[T]]) -> T:
    async def run(library: Library) -> T:
        return await work(library, await session_of(library, target))

    return with_library(run)


async def session_of(library: Library, target: str) -> str:
    """The handle that a command's FILE|SESSION stands for. With neither, it is the project's latest session."""
    if not target:
        for notice in await library.catch_up():
            warn(notice)
        return await library.latest_session()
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
        lines = [for_terminal(line) if line.startswith(_ADVICE) else line for line in reply.lines()]
        say("\n".join([*lines, *(f"Note: {for_terminal(notice)}" for notice in reply.notices)]))


def show_json(value: object) -> None:
    print(msgspec.json.encode(value).decode())
