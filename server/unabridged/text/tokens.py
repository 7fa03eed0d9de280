"""Token counts in o200k_base, from the vocabulary in this package: nothing is downloaded."""

import hashlib
import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from unabridged.caching import cached
from unabridged.errors import UnabridgedError
from unabridged.zstd import zstd

if TYPE_CHECKING:
    from tiktoken import Encoding

# OpenAI's list, repacked: it loads in a sixth of the time that their base64 lines take.
VOCABULARY = Path(__file__).with_name("o200k_base.msgpack.zst")
_SHA256 = "90215003a5a1e404df75e89daf724551fe6452a25d30d703a2eeb73c6c5f9d01"

_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECES = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

# tiktoken panics on a very long run of spaces, so text goes to it in slices of this many characters.
_SLICE = 16_384
# No token spans these places, so a cut there leaves the count exact.
_SEAM = re.compile(r"\S(?= )|[\n0-9](?=[A-Za-z])|[A-Za-z](?=[0-9])|[^\W_](?=[,。，])")

_PARTING = "\0"  # No shown text holds it. As a special token, it parts texts that are counted in one call.
_BATCH = 2 << 20

_loading = threading.Lock()


@cached()
def count_tokens(text: str) -> int:
    encode = _encoding().encode_ordinary
    if len(text) <= _SLICE:
        return len(encode(text))
    return sum(len(encode(piece)) for piece in _slices(text))


def count_each(texts: Iterable[str]) -> list[int]:
    """The count of every text. Histories repeat themselves, so each distinct text is counted once."""
    return list(map(count_tokens, texts))


def count_total(texts: Iterable[str]) -> int:
    """The sum of the counts of shown texts. It lets go of the interpreter for long spells, so it suits a thread."""
    batches: list[list[str]] = [[]]
    size = 0
    for piece in (piece for text in texts for piece in _slices(text)):
        if size > _BATCH:
            batches.append([])
            size = 0
        batches[-1].append(piece + _PARTING)
        size += len(piece)
    encode = partial(_encoding().encode, allowed_special={_PARTING}, disallowed_special=())
    return sum(len(encode("".join(batch))) - len(batch) for batch in batches)


def clip_tokens(text: str, limit: int) -> str:
    """The start of `text` that fits in `limit` tokens, never ending inside a character."""
    tokens: list[int] = []
    for piece in _slices(text):
        tokens += _encoding().encode_ordinary(piece)
        if len(tokens) > limit:
            break
    else:
        return text
    # A cut word can take more tokens than it did whole.
    starts = (text[: len(_encoding().decode(tokens[:kept], errors="ignore"))] for kept in range(limit, 0, -1))
    return next((start for start in starts if count_tokens(start) <= limit), "")


def _slices(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _SLICE:
        seam = _SEAM.search(text, start + _SLICE // 2, start + _SLICE)
        end = seam.end() if seam else start + _SLICE
        yield text[start:end]
        start = end
    yield text[start:]


def _encoding() -> "Encoding":
    with _loading:
        return _load()


@cache
def _load() -> "Encoding":
    from tiktoken import Encoding

    packed = VOCABULARY.read_bytes()
    if hashlib.sha256(packed).hexdigest() != _SHA256:
        raise UnabridgedError(f"The vocabulary {VOCABULARY} is damaged. Install unabridged again.")
    tokens = msgspec.msgpack.decode(zstd.decompress(packed))
    ranks = dict(zip(tokens, range(len(tokens)), strict=True))
    return Encoding("o200k_base", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={_PARTING: len(tokens)})
