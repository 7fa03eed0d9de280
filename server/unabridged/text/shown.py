"""An event's text as it is shown and indexed: as it looked on screen, with secrets masked."""

from collections.abc import Container
from functools import cache
from typing import Any

import re2

from unabridged.text.masking import LEADS, byte_options, mask_secrets
from unabridged.text.screen import UNSAFE_BYTES, screen_text
from unabridged.text.words import CJK_BYTES, index_text

_UNSAFE, _SECRET, _CJK = range(3)  # Their places in the set below.


def shown(text: str, found: dict[str, str] | None = None) -> str:
    """`found` gains the secrets to mask elsewhere, as in `mask_secrets`."""
    return _changed(text, _suspects().Match(text.encode(errors="surrogatepass")) or (), found) if text else text


def stored_forms(text: str, data: bytes, found: dict[str, str] | None = None) -> tuple[bytes, bytes]:
    """The UTF-8 of the shown text, and of what the word index takes. `data` is that of `text`.

    Most text needs no change for either, and one pass over its bytes proves that.
    """
    suspects = _suspects().Match(data)
    if not suspects:
        return data, data
    text = _changed(text, suspects, found)
    data = text.encode()
    return data, index_text(text).encode() if _CJK in suspects else data


def _changed(text: str, suspects: Container[int], found: dict[str, str] | None) -> str:
    if _UNSAFE in suspects:  # An escape code may have split a secret.
        return mask_secrets(screen_text(text), found)
    return mask_secrets(text, found) if _SECRET in suspects else text


@cache
def _suspects() -> Any:
    patterns = re2.Set.SearchSet(byte_options())
    for pattern in (UNSAFE_BYTES, LEADS, CJK_BYTES):
        patterns.Add(pattern)
    patterns.Compile()
    return patterns
