"""What every format's reader is built on."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct, field

from unabridged.events import Event
from unabridged.logs import limits
from unabridged.logs.dialogue import Dialogue
from unabridged.logs.entries import LogEntry, Thread
from unabridged.logs.values import Json, parse_time, string

# What reading a record raises when its fields are not what the format promises.
MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_TRAIL_RECORDS = 600


class Output:
    """Collects what a reader finds in one block of a file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[LogEntry] = []
        self.threads: dict[str, Thread] = {}  # Besides the reader's main thread, whose key is empty.
        self.unknown: Counter[str] = Counter()
        self.problems: list[str] = []
        self.start = 0
        self.part = 0
        self.line = 0

    def add(self, events: list[Event], stamp: object = None, record_id: str = "", thread: str = "") -> None:
        """Take the events of one record, with its timestamp as the log spells it."""
        if not events:
            return
        time = parse_time(stamp)
        if time is None and stamp:
            self.unknown["unreadable timestamp"] += 1
        for number, event in enumerate(events):
            event.time = time
            native_id = f"{record_id}/{number}" if number and record_id else record_id
            self.entries.append(LogEntry(event, thread, self.start, self.part, native_id))
            self.part += 1

    def skip(self, kind: object) -> None:
        """Count a record of a type that the reader does not know."""
        self.unknown[string(kind)[:60] or "untyped"] += 1

    def report(self, error: Exception, place: str = "") -> None:
        if isinstance(error, RecursionError):
            cause = f"JSON nested more than {limits.NESTING} levels deep"
        else:
            cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        self.problems.append(f"{place or f'line {self.line}'}: {cause}")

    @contextmanager
    def guard(self, noun: str, index: int) -> Iterator[None]:
        """Keep one bad item of a document from costing the rest."""
        try:
            yield
        except MISSHAPEN as error:
            self.report(error, f"{noun} {index + 1}")


class Reader(Struct):
    """Translates one format. Its fields are all that it remembers: they are saved in the bookmark."""

    format: ClassVar[str]
    shape: ClassVar[Any] = dict  # What `read` takes. A Struct spares decoding the fields that it lacks.

    thread: Thread = field(default_factory=lambda: Thread("", ""))  # The main one. Blanks get defaults.
    dialogue: Dialogue = field(default_factory=Dialogue)

    @staticmethod
    def recognises(record: Json) -> bool:
        """Whether a file with this record near its start is in this format."""
        raise NotImplementedError

    def read(self, record: Any, out: Output) -> None:
        raise NotImplementedError


class RecordPositions(Struct):
    """Where the latest records' events stand, for logs that point back at a record by its id."""

    events: int = 0
    starts: dict[str, int] = field(default_factory=dict)  # How many events came before each record.

    def add(self, key: str, events: int) -> None:
        self.starts[key] = self.events
        self.events += events
        if len(self.starts) > _TRAIL_RECORDS:
            del self.starts[next(iter(self.starts))]

    def span(self, first: str, first_kept: str) -> tuple[int, int] | None:
        """`Detail.replaced` for a summary that comes next. A forgotten `first` means the very start."""
        if first_kept not in self.starts:
            return None
        start, end = self.events - self.starts.get(first, 0), self.events - self.starts[first_kept] + 1
        return (start, end) if start >= end else None
