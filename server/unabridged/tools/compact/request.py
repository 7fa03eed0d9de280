"""What `compact` is asked, and what each of its steps works with."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from unabridged.compaction.messages.manifest import GRAMMAR
from unabridged.errors import BadInputError
from unabridged.events import Event, Session
from unabridged.sessions.context import Context

CompactMode = Literal["card", "prune", "trim", "summary"]

_LONGEST_THREAD = 160


@dataclass(frozen=True)
class CompactRequest:
    session: str | None = None
    messages: Annotated[
        list[dict[str, Any]] | None,
        Field(min_length=1, description="A program's list, or passages from a chat with no log"),
    ] = None
    mode: CompactMode = "card"
    budget: Annotated[int | None, Field(gt=0, description="Most tokens")] = None
    _: KW_ONLY
    note: Annotated[str, Field(description="Your hand-off")] = ""
    pin: Annotated[str, Field(description="Stays on every card")] = ""
    unpin: Annotated[str, Field(description="A pin's ref or text")] = ""
    requirement: Annotated[str, Field(max_length=20_000, description="What must be kept")] = ""
    operations: Annotated[str, Field(description=f"For trim, a line each: {GRAMMAR}")] = ""
    preview: Annotated[bool, Field(description="Record nothing")] = False
    explain: Annotated[bool, Field(description="Why each line was kept")] = False
    thread: Annotated[str | None, Field(description="A program's own id")] = None
    trigger: Annotated[int | None, Field(gt=0, description="Leave a smaller list alone")] = None

    def __post_init__(self) -> None:
        if (self.mode == "trim") != bool(self.operations) and (self.operations or not self.requirement):
            raise BadInputError('compact: `operations` go with mode="trim", which needs them or else a `requirement`.')
        if self.trigger and not self.messages:
            raise BadInputError("compact: a `trigger` is for a list. Pass `messages`, or leave it out.")
        check_limits(self.trigger, self.budget)
        if self.thread is not None:
            check_thread(self.thread)

    @property
    def has_notes(self) -> bool:
        return bool(self.note or self.pin or self.unpin)


def check_limits(trigger: int | None, budget: int | None) -> None:
    if trigger and budget and budget > trigger:
        raise BadInputError(f"The `budget` of {budget:,} tokens is over the `trigger` of {trigger:,}. Make it smaller.")


def check_thread(thread: str) -> None:
    if not isinstance(thread, str):
        raise BadInputError(f"Bad `thread` {thread!r:.40}. Give a string.")
    if not (0 < len(thread) <= _LONGEST_THREAD and thread.isprintable() and thread == thread.strip()):
        raise BadInputError(
            f"Bad `thread` {thread[:40]!r}. Give 1 to {_LONGEST_THREAD} printable characters, with no space at an end."
        )


class CompactCall(NamedTuple):
    """A request, once its session is found and all that it brought is archived."""

    context: Context
    request: CompactRequest
    session: Session
    pending: Sequence[Event] = ()  # The notes of a preview, which are not archived.
