"""Anchors: the exact literals of a text, such as paths, flags and error codes."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from unabridged.caching import WORD_BYTES, cached
from unabridged.events import Anchor, AnchorKind, Event
from unabridged.text.literals import FoundLiteral, literals_in_word
from unabridged.text.masking import MASKED

SCAN_LIMIT = 4_000_000  # Characters of one event that are scanned.
_LONGEST_WORD = 500

# Brackets part words, except in a route such as app/[id]/page.tsx, where they travel as control bytes.
_ROUTE = re.compile(rb"/[\[(]{1,2}[\w.-]{1,64}[\])]{1,2}(?=/|\.[a-z])")
_HIDE = bytes.maketrans(b"[]()", b"\1\2\3\4")
_SEPARATORS = b"[]{})<>\"'`,;|*"
_TO_WORDS = bytes.maketrans(b"\1\2\3\4" + _SEPARATORS, b"[]()" + b" " * len(_SEPARATORS))

# Most words: a plain one, a plain call, a number, or punctuation, perhaps after a line number.
_PLAIN = re.compile(
    rb"(?:[0-9]++\xe2\x86\x92)?[-+!&]?"
    rb"(?:[A-Za-z][a-z]*+(?<!\wfile)|(?:\.?[A-Za-z][a-z]*+(?![A-Z]))++\(|[0-9]++|\W{0,2}+)[(.:=?!]*+"
)
_BLOB_HASHES = re.compile(rb"\nindex [0-9a-f]++\.\.[0-9a-f]++")  # They look like commits.
_DRIVE = re.compile(rb"(?<!\w)[A-Z]:\\")
_BACKTICKED = re.compile(r"`([^`\n]*+)`")
_HTTP_ERROR = re.compile(r"HTTP(?:/[0-9.]{1,3})? [45][0-9][0-9]\b", re.ASCII)
_SHORT_FLAG = re.compile(r" (-(?<=[\w.] -)[A-Za-z]{1,8})(?![^\s`.,)]|\.\w)")


def anchors_in(text: str) -> dict[str, AnchorKind]:
    """Every anchor in the first `SCAN_LIMIT` characters of `text`, which is already masked."""
    text = text[:SCAN_LIMIT]
    data = text.encode(errors="replace")
    in_word = _in_code_word if _is_code(data) else _in_prose_word
    anchors = dict(chain.from_iterable(map(in_word, _words(data))))
    anchors.update(_phrases(text))
    for value in _BACKTICKED.findall(text) if "`" in text else ():
        if value not in anchors and _is_literal(value):
            anchors[value] = dict(_in_prose_word(value.encode(errors="replace"))).get(value, AnchorKind.LITERAL)
    return anchors


def find_anchors(events: Sequence[Event]) -> list[Anchor]:
    """The anchors of one session's events, each with all the events that hold it."""
    anchors: dict[str, Anchor] = {}
    for event in sorted(events, key=lambda event: event.seq):
        if event.detail.echo:
            continue
        for value, kind in anchors_in(event.text).items():
            if anchor := anchors.get(value):
                anchor.seqs.append(event.seq)
            else:
                anchors[value] = Anchor(value, kind, event.session, [event.seq])
    return list(anchors.values())


def _words(data: bytes) -> list[bytes]:
    """An opening bracket stays on the word before it, where it marks a call."""
    data = _BLOB_HASHES.sub(b" ", data) if b"diff --git" in data else data
    if data.count(b"\\n") >= 3 and not _DRIVE.search(data):  # Quoted JSON, where `\nNext` is no name.
        data = data.replace(b"\\n", b" ").replace(b"\\t", b" ")
    data = _ROUTE.sub(lambda route: route[0].translate(_HIDE), data)
    return data.replace(b"(", b"( ").translate(_TO_WORDS).split()


def _is_code(data: bytes) -> bool:
    marks = len(data) - len(data.translate(None, b"({;="))
    return marks >= 6 and marks * 100 > len(data)


def _phrases(text: str) -> Iterator[FoundLiteral]:
    """Anchors that span words, or that only their surroundings give away."""
    for value in _HTTP_ERROR.findall(text) if "HTTP" in text else ():
        yield value, AnchorKind.ERROR
    for value in _SHORT_FLAG.findall(text):
        yield value, AnchorKind.FLAG


def _is_literal(value: str) -> bool:
    """Not a template string, a struct tag, or the prose between two spans."""
    if not 3 <= len(value) <= 100 or value != value.strip() or value[0] in ",;)":
        return False
    return any(map(str.isalnum, value)) and not any(mark in value for mark in ("${", ':"', MASKED))


def _in_word(word: bytes, in_code: bool) -> tuple[FoundLiteral, ...]:
    if len(word) > _LONGEST_WORD or _PLAIN.fullmatch(word):
        return ()
    return tuple(literals_in_word(word.decode(), in_code))


# Most words of a session have been seen before.
_in_code_word = cached(WORD_BYTES)(partial(_in_word, in_code=True))
_in_prose_word = cached(WORD_BYTES)(partial(_in_word, in_code=False))
