"""The file side of an import: reads a log a block at a time, and never writes to it."""

import os
import stat
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from anyio import to_thread
from msgspec import Struct
from msgspec.structs import replace

from unabridged.archive.store.drafts import EventDraft, draft
from unabridged.archive.store.sources import BLOCK_SIZE, Block, Source, digest
from unabridged.errors import BadInputError, NotALogError
from unabridged.logs import databases
from unabridged.logs.entries import Batch, LogEntry, Thread
from unabridged.logs.parser import Parser
from unabridged.text.screen import screen_text
from unabridged.threads import both

SIDE_FILE_LIMIT = 256 << 20
_MOST_PROBLEMS = 200
_MORE_PROBLEMS = "More records are bad than are listed here."


class SideFile(Struct):
    path: str
    blocks: list[Block]
    draft: EventDraft


class LogPortion(Struct):
    """What one transaction stores."""

    batch: Batch
    blocks: list[Block]
    threads: dict[str, tuple[Thread, list[EventDraft]]]
    side_files: list[SideFile]


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def stamped_size(stamp: str) -> int:
    return int(stamp.partition(":")[0] or 0)


def source_name(path: Path) -> str:
    """The path as the archive records it. A name that is not Unicode keeps its bytes as escapes."""
    return os.fsencode(path).decode(errors="backslashreplace")


def open_log(path: Path) -> BinaryIO:
    if databases.is_in_database(path):
        return _written_out(path)
    if not stat.S_ISREG(path.stat().st_mode):  # Opening a pipe would wait for ever.
        raise NotALogError(f"Cannot read {path}: not a regular file. Give the path of one log file.")
    if path.suffix in databases.SUFFIXES:
        databases.session_times(path)  # It says what is wrong with a database that could not be listed.
    return path.open("rb")


def _written_out(log: Path) -> BinaryIO:
    """A session of a client's database, in a file that has no name and goes when it is closed."""
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        file.writelines(databases.session_lines(log))
        file.seek(0)
        stack.pop_all()
        return file


def holds_blocks(file: BinaryIO, hashes: list[tuple[int, int, bytes]]) -> bool:
    """Whether the file still has the bytes that these blocks were made from."""
    for start, size, expected in hashes:
        file.seek(start)
        if digest(file.read(size)) != expected:
            return False
    return True


class LogFile:
    """Reads what a file has beyond `source`, up to `size`: the client may be writing more meanwhile."""

    def __init__(self, path: Path, file: BinaryIO, size: int, source: Source) -> None:
        self.path, self.file, self.size = path, file, size
        self.parser = Parser(path, source.bookmark)
        self.kept = source.size
        self.offset = file.seek(source.bookmark.offset)
        self.done = False

    async def next_portion(self) -> LogPortion:
        """Read a block, or as many as it takes to know the format: a file that is no log is never stored."""
        blocks = []
        while True:
            # Blocks end at fixed places, so an import that was interrupted stores the same ones.
            wanted = min(BLOCK_SIZE - self.offset % BLOCK_SIZE, self.size - self.offset)
            data = await to_thread.run_sync(self.file.read, wanted)
            new = data[max(0, self.kept - self.offset) :]
            self.offset += len(data)
            self.done = self.offset >= self.size or not data
            # Packing lets go of the interpreter, so it runs beside the reading.
            packed, portion = await both(to_thread.run_sync(Block.cut, new), to_thread.run_sync(self._read, data))
            blocks += packed
            if portion.batch.format:
                return replace(portion, blocks=blocks)
            if self.done:
                raise NotALogError(f"Cannot read {self.path}: it has no whole record yet. Try again once it has.")

    def _read(self, data: bytes) -> LogPortion:
        return _portion(self.parser.feed(data, last=self.done))


def add_findings(source: Source, batch: Batch) -> None:
    """Keep what the reader could not read, so that a later import reports it though it has nothing to read."""
    source.unknown = dict(Counter(source.unknown) + Counter(batch.unknown))
    problems = [*source.problems, *batch.problems]
    source.problems = problems if len(problems) <= _MOST_PROBLEMS else [*problems[:_MOST_PROBLEMS], _MORE_PROBLEMS]


def _portion(batch: Batch) -> LogPortion:
    portion = LogPortion(batch, [], {name: (storable(thread), []) for name, thread in batch.threads.items()}, [])
    for entry in batch.entries:
        spilled = _read_side_file(entry, batch.problems) if entry.spill else None
        ready = draft(entry, spilled)
        portion.threads[entry.thread][1].append(ready)
        if spilled:
            portion.side_files.append(SideFile(source_name(Path(entry.spill)), Block.cut(spilled), ready))
    return portion


def storable(thread: Thread) -> Thread:
    names = ("native_id", "agent_id", "parent_id", "project")
    return replace(thread, **{name: screen_text(getattr(thread, name)) for name in names})


def _read_side_file(entry: LogEntry, problems: list[str]) -> bytes | None:
    path = Path(entry.spill)
    try:
        if path.resolve() != path:
            raise BadInputError("it is a link, which could lead out of the session's folder")
        with open_log(path) as file:
            if os.fstat(file.fileno()).st_size > SIDE_FILE_LIMIT:
                raise BadInputError(f"it is over the limit of {SIDE_FILE_LIMIT >> 20} MB")
            return file.read() or None
    except FileNotFoundError:
        problems.append(f"The side file {path.name} is missing, so only its preview is archived.")
    except (OSError, ValueError, BadInputError) as error:
        problems.append(f"The side file {path.name} was not read ({error}), so only its preview is archived.")
    return None
