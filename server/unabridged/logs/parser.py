"""Bytes in, entries out: the one way into the readers."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from unabridged.errors import BadInputError, NotALogError
from unabridged.logs import limits
from unabridged.logs.entries import Batch, Bookmark, Thread
from unabridged.logs.formats.cursor import transcript_records
from unabridged.logs.formats.known import READERS, reader_for
from unabridged.logs.framing import Layout, sniff, split_document, split_line
from unabridged.logs.packing import ZSTD_MAGIC, Frames, check_document_size, unzip
from unabridged.logs.reader import MISSHAPEN, Output, Reader

_START = Bookmark()
_OPENING_BRACE = ord("{")


class _BookmarkState(Struct):
    """The content of a bookmark."""

    format: str = ""
    reader: Any = None
    position: int = 0  # Of the first byte not yet read, in the decoded file.
    line: int = 1
    frame: int | None = None  # In a zstd file, the position at which the bookmark's frame starts.
    overlong: bool = False  # We are inside a line that is past the limit.
    begun: bool = False  # The main thread has events.


class Parser:
    """Reads one file from the blocks it is fed. `path` only names things: it is never opened."""

    def __init__(self, path: Path, bookmark: Bookmark = _START) -> None:
        self._out = Output(path)
        self._progress = _BookmarkState()
        self._pending = bytearray()  # Decoded, and not yet read.
        self._magic: bytes | None = b""  # The first bytes, until they tell whether it is zstd.
        self._frames: Frames | None = None
        self._reread = 0  # Decoded bytes between the bookmark's frame and its position.
        self._layout: Layout | None = None
        self._reader: Reader | None = None
        self._decode: Any = None
        self._strangers: list[tuple[int, int, Any]] = []  # Records met before the format was known.
        self._announced: Thread | None = None
        if bookmark.state:
            self._resume(bookmark)

    def _resume(self, bookmark: Bookmark) -> None:
        progress = self._progress = msgspec.convert(json.loads(bookmark.state), _BookmarkState)
        self._magic, self._layout = None, Layout.LINES
        self._adopt(msgspec.convert(progress.reader, READERS[progress.format]))
        if progress.frame is not None:
            self._frames = Frames(bookmark.offset, progress.frame)
            self._reread = progress.position - progress.frame

    def _adopt(self, reader: Reader) -> None:
        self._reader = reader
        self._progress.format = reader.format
        self._decode = msgspec.json.Decoder(reader.shape).decode

    def feed(self, data: bytes, *, last: bool) -> Batch:
        """Read the next block, cut anywhere. `last` says that the file, as it now stands, ends with it."""
        try:
            self._unpack(data, last)
            if last:
                self._finish()
        except BadInputError as error:
            raise type(error)(f"Cannot read {self._out.path}: {error}") from None
        return self._batch()

    def _unpack(self, data: bytes, last: bool) -> None:
        if self._magic is not None:
            data = self._magic + data
            if len(data) < len(ZSTD_MAGIC) and not last:
                self._magic = data
                return
            self._magic = None
            self._frames = Frames(0, 0) if data.startswith(ZSTD_MAGIC) else None
        for piece in self._frames.expand(data) if self._frames else (data,):
            reread = min(self._reread, len(piece))
            self._reread -= reread
            self._take(piece[reread:], last=False)

    def _take(self, data: bytes, *, last: bool) -> None:
        if self._layout is None:
            data = bytes(self._pending) + data
            self._pending.clear()
            self._layout = sniff(data, last=last)
        if self._layout is Layout.LINES:
            self._take_lines(data)
        else:
            self._pending += data
            check_document_size(len(self._pending))

    def _take_lines(self, data: bytes) -> None:
        progress, view = self._progress, memoryview(data)
        start = 0
        while (end := data.find(b"\n", start)) >= 0:
            line = view[start:end]
            if self._pending or progress.overlong or end - start > limits.RECORD_BYTES:
                self._hold(line)
                line, self._pending = memoryview(self._pending), bytearray()
                progress.overlong = False
            self._read_line(line)
            progress.position += len(line) + 1
            progress.line += 1
            start = end + 1
        self._hold(view[start:])

    def _hold(self, part: memoryview) -> None:
        """Keep part of a line until its end comes. One past the limit is dropped as it arrives."""
        progress = self._progress
        if not progress.overlong and len(self._pending) + len(part) > limits.RECORD_BYTES:
            error = ValueError(f"longer than the limit of {limits.RECORD_BYTES // limits.MB} MB for one record")
            self._report(error)
            progress.overlong = True
            progress.position += len(self._pending)
            self._pending = bytearray()
        if progress.overlong:
            progress.position += len(part)
        else:
            self._pending += part

    def _read_line(self, line: memoryview) -> None:
        out, position = self._out, self._progress.position
        out.start, out.part, out.line = position, 0, self._progress.line
        if self._reader and line and line[0] == _OPENING_BRACE:
            try:
                record = self._decode(line)
            except (ValueError, RecursionError):
                pass
            else:
                try:
                    self._reader.read(record, out)
                except MISSHAPEN as error:
                    out.report(error)
                return
        for piece in split_line(line):
            if piece.error:
                self._report(piece.error)
            else:
                out.start, out.part = position + piece.start, 0
                self._read_value(piece.value)

    def _read_value(self, value: Any) -> None:
        out = self._out
        if self._reader is None:
            self._recognise(value)
            return
        try:
            self._reader.read(msgspec.convert(value, self._reader.shape), out)
        except MISSHAPEN as error:
            out.report(error, "" if self._layout is Layout.LINES else f"record {out.line}")

    def _recognise(self, value: Any) -> None:
        out = self._out
        self._strangers.append((out.start, out.line, value))
        if reader := reader_for(value):
            self._adopt(reader())
            while self._strangers:
                out.start, out.line, value = self._strangers.pop(0)
                self._read_value(value)
        elif len(self._strangers) >= limits.STRANGE_RECORDS:
            raise self._not_a_log()

    def _report(self, error: Exception) -> None:
        self._out.report(error, f"line {self._progress.line}")
        if self._reader is None and len(self._out.problems) >= limits.STRANGE_RECORDS:
            raise self._not_a_log()

    def _finish(self) -> None:
        self._take(b"", last=True)
        if self._layout is Layout.LINES:
            self._finish_lines()
            return
        data, self._pending = self._pending, bytearray()
        if self._layout is Layout.TRANSCRIPT:
            records = transcript_records(data.decode("utf-8-sig", "replace"))
        else:
            records = split_document(unzip(bytes(data)) if self._layout is Layout.ZIP else data)
        for self._out.line, record in enumerate(records, 1):
            self._read_value(record)
        if self._reader is None:
            raise self._not_a_log()

    def _finish_lines(self) -> None:
        """Read the whole records after the last newline. What follows them waits."""
        progress, out, tail = self._progress, self._out, bytes(self._pending)
        done = len(tail)
        for piece in split_line(tail):
            if piece.error or not isinstance(piece.value, dict):
                done = piece.start
                break
            out.start, out.part, out.line = progress.position + piece.start, 0, progress.line
            self._read_value(piece.value)
        progress.position += done
        if self._reader is None:
            unfinished = tail[done:].startswith(b"{") or (self._frames and not progress.position)
            if self._strangers or out.problems or not unfinished:
                raise self._not_a_log(tail[done:])
            out.problems.append(f"line {progress.line}: the first record is unfinished; import again once it is whole")

    def _not_a_log(self, rest: bytes = b"") -> NotALogError:
        if self._strangers and not self._out.problems:
            first = self._strangers[0][2]
            keys = ", ".join(repr(key[:30]) for key in list(first)[:6]) if isinstance(first, dict) else ""
            cause = f"its JSON is in no known layout (first keys: {keys or 'none'})"
        elif self._out.problems:
            cause = self._out.problems[0]
        else:
            cause = "it is not JSON" if rest else "it is empty"
        return NotALogError(f"not a session log: {cause}. Give a log in one of these formats: {', '.join(READERS)}.")

    def _batch(self) -> Batch:
        out, reader = self._out, self._reader
        if reader is None:  # Problems are held back: they may yet add up to "not a log".
            unfinished = [problem for problem in out.problems if "unfinished" in problem]
            return Batch("", [], {}, _START, {}, unfinished)
        self._out = Output(out.path)
        named = {entry.thread for entry in out.entries}
        threads = {key: thread for key, thread in out.threads.items() if key in named}
        main = replace(
            reader.thread,
            client=reader.thread.client or reader.format,
            native_id=reader.thread.native_id or str(out.path),
        )
        if "" in named or (self._progress.begun and main != self._announced):
            threads[""] = self._announced = main
            self._progress.begun = True
        return Batch(reader.format, out.entries, threads, self._bookmark(), dict(out.unknown), out.problems)

    def _bookmark(self) -> Bookmark:
        if self._layout is not Layout.LINES:
            return _START
        progress = self._progress
        offset = progress.position
        if self._frames:
            offset, progress.frame = self._frames.start_before(progress.position)
        progress.reader = self._reader
        # The standard library, unlike msgspec, can write a lone surrogate.
        return Bookmark(offset, json.dumps(msgspec.to_builtins(progress), separators=(",", ":")).encode())
