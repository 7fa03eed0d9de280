"""How much of each text a page holds."""

from collections.abc import Sequence
from typing import NamedTuple

# In characters. A browser opens and filters a page of this size without a noticeable wait.
LONGEST = 32_000
_SHORTEST = 250
_ALL_TEXT = 12_000_000


class Excerpt(NamedTuple):
    head: str
    left_out: int = 0
    tail: str = ""  # A verdict or an error mostly comes last.


def longest_excerpt(lengths: Sequence[int]) -> int:
    """The length past which texts are shortened, so that all of them fit."""
    longest = LONGEST
    while longest > _SHORTEST and sum(min(length, longest) for length in lengths) > _ALL_TEXT:
        longest //= 2
    return longest


def excerpt(text: str, longest: int = LONGEST) -> Excerpt:
    if len(text) <= longest:
        return Excerpt(text)
    half = longest // 2
    return Excerpt(text[:half], len(text) - 2 * half, text[-half:])
