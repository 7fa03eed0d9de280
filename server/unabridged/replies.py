"""What replies have in common: a text form, a size limit and a way to the next page."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from unabridged.errors import BadInputError
from unabridged.logs.values import parse_time

# VS Code moves a result over 8 KB to a file. What is left over is for a reply's head and foot.
REPLY_BYTES = 8000
BODY_BYTES = REPLY_BYTES - 600

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_AGO = re.compile(r"([0-9]{1,5}) ?([mhdw])")

T = TypeVar("T")


class ReplyPart(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Reply(ReplyPart):
    notices: list[str] = []  # What the caller should know about how the answer was made.

    @abstractmethod
    def lines(self) -> Iterable[str]: ...

    def render(self) -> str:
        return "\n".join([*self.lines(), *(f"Note: {notice}" for notice in self.notices)])


def page(items: Iterable[T], line: Callable[[T], str], room: int = BODY_BYTES) -> list[T]:
    """As many leading items as have room for their lines, and at least one."""
    taken: list[T] = []
    for item in items:
        room -= len(line(item).encode()) + 1
        if room < 0 and taken:
            break
        taken.append(item)
    return taken


def when(time: float | None) -> str | None:
    """A time to the minute, in UTC."""
    return None if time is None else datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%MZ")


def size_of(size: int) -> str:
    """A count of bytes, in few tokens."""
    return f"{size}B" if size < 1000 else f"{round(size / 1000)}kB"


def read_time(name: str, text: str | None, *, whole_day: bool = False) -> float | None:
    """An argument that is a time, an age such as 7d, or a date: the day's start or, with `whole_day`, its end."""
    if not text:
        return None
    if ago := _AGO.fullmatch(text.strip()):
        return datetime.now(UTC).timestamp() - int(ago[1]) * _SECONDS[ago[2]]
    if (time := parse_time(text)) is None or re.fullmatch(r"\d{1,7}", text):
        raise BadInputError(f"Bad `{name}` {text[:40]!r}. Write it as 2026-03-14, 2026-03-14T09:30, 12h or 7d.")
    return time + 86_400 if whole_day and re.fullmatch(r"\d{4}-?\d\d-?\d\d", text) else time


def fenced(text: str) -> str:
    """Between fences that nothing in it can close."""
    fence = "`" * max([2, *map(len, re.findall("`{3,}", text))]) + "`"
    return f"{fence}\n{text}\n{fence}"
