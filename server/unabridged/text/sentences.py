"""Sentences, and the words in them that show what they do."""

import re
from collections.abc import Iterator
from itertools import pairwise

_SCANNED = 20_000
# Not after a list's number, an ellipsis, "e.g." or a title such as "Dr.".
_SENTENCE_END = re.compile(
    r"[.!?。！？](?<!\b[DMS]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bProf\.)"
    r"(?:(?<=[^\s\d.][^\s.][.!?]) (?![a-z])|(?<=[a-z]{3}.) |(?<=[。！？])(?![」』）*\"]) ?)"
)
_PASTED = re.compile(r"""[$>{}\[<+]|@@|//|at \S+[(:]|File "|"\w+":|\d+[-:/]\d+[-:/]|.{0,24}?\d\d:\d\d:\d\d[.,]\d""")
_PUNCTUATION = str.maketrans(dict.fromkeys('.,:;!?*`"()[]—', " ") | {"’": "'"})


def word_set(words: str) -> frozenset[str]:
    """A table of words, written as plain text."""
    return frozenset(words.split())


class Cues:
    """Words to look for in lower-case text: whole ones, and pieces for scripts that do not space their words."""

    def __init__(self, words: str, pieces: str) -> None:
        self._words = word_set(words)
        self._pieces = re.compile("|".join(pieces.split()))

    def found_in(self, lower: str) -> bool:
        if not self._words.isdisjoint(lower.translate(_PUNCTUATION).split()):
            return True
        return not lower.isascii() and self._pieces.search(lower) is not None


def byte_length(text: str) -> int:
    """Unlike a count of characters, this says about as much in Chinese as in English."""
    return len(text.encode(errors="replace"))


def split_sentences(line: str) -> list[str]:
    """Joined again, they give the line."""
    ends = [end.end() for end in _SENTENCE_END.finditer(line) if end.end() < len(line)]
    return [line[start:end] for start, end in pairwise([0, *ends, len(line)])] if ends else [line]


def read_sentences(text: str) -> list[tuple[str, bool]]:
    """As `read_lines`, with each line of prose split into its sentences."""
    return [(part, prose) for line, prose in read_lines(text) for part in (split_sentences(line) if prose else [line])]


def read_lines(text: str, most: int = _SCANNED) -> Iterator[tuple[str, bool]]:
    """The lines at both ends of a text, each with whether it is prose rather than code or pasted output.

    Indents go, and a line ends in one space.
    """
    if len(text) > most:
        text = f"{text[: most * 3 // 4]}\n…\n{text[-most // 4 :]}"
    fenced = False
    for words in filter(None, map(str.split, text.splitlines())):
        line = " ".join(words) + " "
        fence = line.startswith("```")
        yield line, not (fence or fenced or line.endswith(("{ ", "} ", "); ")) or _PASTED.match(line))
        fenced ^= fence and line.count("```") == 1
