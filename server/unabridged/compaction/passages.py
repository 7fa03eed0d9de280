"""Cut a text into passages, each with the others that it cannot be understood without."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from unabridged.caching import cached
from unabridged.compaction import weights
from unabridged.text.sentences import read_lines, split_sentences

_LONGEST = 400  # Characters of one passage.
_PASSAGE_BYTES = 220  # In memory, besides its text.
_DEEPEST_INDENT = 8
_CHUNK = re.compile(rf".{{1,{_LONGEST}}}$|.{{1,{_LONGEST}}}[ ,，、；]|.{{1,{_LONGEST}}}")
_HEADING = re.compile(r"#{1,6} |\*\*[^*]{1,80}\*\*:?$|[A-Z][A-Z ]{3,40}:?$")
_ITEM = re.compile(r"[-*+•] |\d{1,2}[.)] |・|\|")
_ANNOUNCES = (":", "：", ":**")
_POINTS_BACK = re.compile(r"(?:This|That|These|Those|It|They|So|But|Otherwise|Which|Both)\b")
_SPAN = re.compile(r"`[^`]*`|https?://\S+")
_MARK = re.compile(r"[=|{}<>\[\]_\\;$]|\d+")
_LIKE_A_SENTENCE = re.compile(r"[a-z][.!?:]$|(?:\b[A-Za-z']+,? ){4}")
_LEAST_MARKS = 3  # That any line of prose may have.
_MOST_MARKS = 0.04  # Of its characters, beyond those.
_FRAME = re.compile(r"[\W_]*(?:★ \w+)?[\W_]*$|```\w*$")  # Rulers and fences.


class QuotablePassage(Struct, frozen=True, gc=False):
    text: str  # With any space that followed it on its line.
    starts_line: bool
    is_prose: bool
    introduces: bool = False  # A heading, a table's header, or a sentence that announces what follows.
    unit: tuple[int, ...] = ()  # The passages to keep with it, itself included.


class _TextLine(NamedTuple):
    text: str
    indent: int
    is_prose: bool

    @property
    def is_listed(self) -> bool:
        """It is an item, a table's row, or code."""
        return not self.is_prose or _ITEM.match(self.text) is not None


@cached(_PASSAGE_BYTES)
def split_passages(text: str) -> tuple[QuotablePassage, ...]:
    passages: list[QuotablePassage] = []
    opener: tuple[int, ...] = ()
    for is_listed, group in groupby(_lines(text), lambda line: line.is_listed):
        lines = list(group)
        if is_listed:
            _add_list(passages, lines, opener)
            continue
        for line in lines:
            opener = _add_prose(passages, line, opener)
    if passages:  # What the last announces is a call, or never came.
        passages[-1] = replace(passages[-1], introduces=False)
    return tuple(passages)


@cached(_PASSAGE_BYTES)
def split_output(text: str) -> tuple[QuotablePassage, ...]:
    """A program's output, where each line stands alone."""
    passages: list[QuotablePassage] = []
    for line in _lines(text, is_output=True):
        _add_line(passages, line, ())
    return tuple(passages)


def _lines(text: str, *, is_output: bool = False) -> Iterator[_TextLine]:
    is_fenced = is_pasted = False
    for raw in text.splitlines():
        if words := raw.split():
            line = " ".join(words)
            is_fence = line.startswith("```") and line.count("```") == 1
            is_fenced ^= is_fence
            if not _FRAME.match(line) or (len(line) < 3 and line[0] not in "-=*_"):
                indent = min(len(raw) - len(raw.lstrip()), _DEEPEST_INDENT)
                is_pasted = is_output or (not is_fenced and not _is_prose(line, after_paste=is_pasted))
                yield _TextLine(line, indent, not (is_fenced or is_pasted))


def _is_prose(line: str, *, after_paste: bool) -> bool:
    """Output and code that was pasted without a fence is told by its marks and figures."""
    if not next(read_lines(line))[1]:
        return False
    if _ITEM.match(line) or _HEADING.match(line):
        return True
    if after_paste and line.isascii() and not _LIKE_A_SENTENCE.search(line):
        return False
    words = _SPAN.sub("", line)
    return not line.endswith("\\") and len(_MARK.findall(words)) <= _LEAST_MARKS + _MOST_MARKS * len(words)


def _add_prose(passages: list[QuotablePassage], line: _TextLine, opener: tuple[int, ...]) -> tuple[int, ...]:
    """Add a line outside any list, and give what introduces the next one."""
    is_heading = _HEADING.match(line.text) is not None
    is_announced = bool(opener) and opener[-1] == len(passages) - 1
    added = _add_line(passages, line, opener if is_announced and not is_heading else (), whole=is_heading)
    if is_heading or line.text.endswith(_ANNOUNCES):
        passages[-1] = replace(passages[-1], introduces=True)
        return (added[-1],)
    return ()


def _add_list(passages: list[QuotablePassage], lines: list[_TextLine], opener: tuple[int, ...]) -> None:
    """An item can mean the opposite without the "must not:" above it."""
    first = len(passages)
    above: list[tuple[int, int]] = []  # The indent and number of each item that the next may stand under.
    in_table = False
    for line in lines:
        is_row = line.is_prose and line.text.startswith("|")
        is_header, in_table = is_row and not in_table, is_row
        depth = line.indent + (0 if line.is_prose else _DEEPEST_INDENT + 1) + (is_row and not is_header)
        above = [each for each in above if each[0] < depth]
        added = _add_line(passages, line, (*opener, *(number for _, number in above)), whole=is_row)
        if is_header or (len(added) == 1 and line.text.endswith(_ANNOUNCES[:2]) and line.is_prose):
            passages[added[0]] = replace(passages[added[0]], introduces=True)
        above += [(depth, added[0])] if line.is_prose else []
    passages[-1] = replace(passages[-1], introduces=False)
    if sum(len(line.text) for line in lines) <= weights.SHORT_BLOCK:
        unit = (*opener, *range(first, len(passages)))
        passages[first:] = [replace(passage, unit=unit) for passage in passages[first:]]


def _add_line(
    passages: list[QuotablePassage], line: _TextLine, context: tuple[int, ...], *, whole: bool = False
) -> range:
    pieces = split_sentences(line.text) if line.is_prose and not whole else [line.text]
    if len(line.text) > _LONGEST:
        pieces = [chunk for piece in pieces for chunk in _CHUNK.findall(piece)]
    first = len(passages)
    for number, piece in enumerate(pieces, first):
        if number == first:
            text, unit = " " * (line.indent // 2) + piece, (*context, number)
        elif line.is_listed:  # An item's first sentence says what the rest is about.
            text, unit = piece, (*context, first, number)
        else:
            text, unit = piece, (number - 1, number) if _POINTS_BACK.match(piece) else (number,)
        passages.append(QuotablePassage(text, number == first, line.is_prose, unit=unit))
    return range(first, len(passages))
