"""The tables in which each language's wording is set out."""

import re
from functools import cached_property
from typing import NamedTuple

_UNACCENTED = str.maketrans("áàâãäçéèêëíìîïñóòôõöúùûü", "aaaaaceeeeiiiinooooouuuu")


def unaccented(text: str) -> str:
    """People often leave accents out, so they count neither in a pattern nor in a sentence."""
    return text if text.isascii() else text.translate(_UNACCENTED)


class Patterns:
    """Alternatives, compiled on first use.

    For speed, one that begins with `^` is tried only at the start, and one that begins with `\\b` only at a word's
    edge. Such a mark holds for the whole pattern, across any `|` in it.
    """

    def __init__(self, *patterns: str) -> None:
        self._patterns = [unaccented(pattern) for pattern in patterns]

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        return re.compile("|".join(each for each in self._patterns if each.startswith("^")) or "(?!)")

    @cached_property
    def _inner(self) -> re.Pattern[str]:
        words = "|".join(each.removeprefix(r"\b") for each in self._patterns if each.startswith(r"\b"))
        pieces = [each for each in self._patterns if not each.startswith(("^", r"\b"))]
        return re.compile("|".join([rf"\b(?=\w)(?:{words})", *pieces] if words else pieces) or "(?!)")

    def found_in(self, words: str) -> bool:
        return bool(self._opening.match(words) or self._inner.search(words))

    def struck_from(self, words: str) -> str:
        """With a `~` in the place of each match."""
        if opening := self._opening.match(words):
            words = "~" + words[opening.end() :]
        return self._inner.sub("~", words)


class Wording(NamedTuple):
    remarks: Patterns  # They use the words of a rule and are none, so they are struck out first.
    explicit: Patterns
    likely: Patterns
